#include "sources/helm/template_lines.h"

#include "base/text.h"

namespace snug {
namespace {

// Indentation is a part of the text: it tells a container's name from a port's.
using LinesByText = std::map<std::string_view, std::vector<int>>;

void index_lines(const DocumentText& document, LinesByText& index) {
  int number = document.first_line;
  for (const std::string_view line : split(document.text, '\n')) {
    index[line.substr(0, line.find_last_not_of(" \t\r") + 1)].push_back(number++);
  }
}

}  // namespace

TemplateLines::TemplateLines(std::string_view template_text,
                             std::span<const DocumentText> rendered) {
  LinesByText written;
  index_lines({template_text}, written);
  const std::vector<std::string_view> template_lines = split(template_text, '\n');
  LinesByText made;
  for (const DocumentText& document : rendered) index_lines(document, made);

  for (const auto& [text, numbers] : made) {
    const auto found = written.find(text);
    // With equal counts, no branch left one out and no value or loop added one.
    if (found == written.end() || found->second.size() != numbers.size()) continue;
    if (numbers.size() > 1 && rendered.size() > 1 && contains(template_text, "range ")) continue;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const int line = found->second[i];
      lines_[numbers[i]] = line;
      // A list's first item follows its key, whatever fills in its name.
      if (text.ends_with(':') && line < std::ssize(template_lines) &&
          trim(template_lines[line]).starts_with("- ")) {
        lines_.try_emplace(numbers[i] + 1, line + 1);
      }
    }
  }
}

int TemplateLines::line_for(int rendered_line) const {
  const auto found = lines_.find(rendered_line);
  return found == lines_.end() ? 0 : found->second;
}

Doc TemplateLines::placed_part(const Doc& part) const {
  Doc copy(part.type(), part.text());
  copy.set_line(line_for(part.line()));
  for (const Doc& child : part) {
    if (part.is_map()) {
      copy.set(child.key(), placed_part(child));
    } else {
      copy.push(placed_part(child));
    }
  }
  return copy;
}

Doc TemplateLines::placed(const Doc& object) const {
  Doc copy = placed_part(object);
  if (copy.line() == 0) copy.set_line(copy["kind"].line());
  return copy;
}

}  // namespace snug
