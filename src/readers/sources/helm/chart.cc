#include "sources/helm/chart.h"

#include <map>
#include <set>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/input_guard.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/read/documents.h"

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

// The lines of a Helm template, by the rendered lines that came from them. It has only those that
// the template spells out, and that cannot be mistaken for another. `rendered` is all that it gave.
std::map<int, int> lines_in_template(std::string_view template_text,
                                     std::span<const DocumentText> rendered) {
  LinesByText written;
  index_lines({template_text}, written);
  const std::vector<std::string_view> template_lines = split(template_text, '\n');
  LinesByText made;
  for (const DocumentText& document : rendered) index_lines(document, made);
  std::map<int, int> lines;
  for (const auto& [text, numbers] : made) {
    const auto found = written.find(text);
    // With equal counts, no branch left one out and no value or loop added one.
    if (found == written.end() || found->second.size() != numbers.size()) continue;
    if (numbers.size() > 1 && rendered.size() > 1 && contains(template_text, "range ")) continue;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const int line = found->second[i];
      lines[numbers[i]] = line;
      // A list's first item follows its key, whatever fills in its name.
      if (text.ends_with(':') && line < std::ssize(template_lines) &&
          trim(template_lines[line]).starts_with("- ")) {
        lines.try_emplace(numbers[i] + 1, line + 1);
      }
    }
  }
  return lines;
}

// The same value with the template's lines, and 0 for each that is not known.
Doc with_lines(const Doc& part, const std::map<int, int>& lines) {
  Doc copy(part.type(), part.text());
  if (const auto found = lines.find(part.line()); found != lines.end())
    copy.set_line(found->second);
  for (const Doc& child : part) add_child(copy, child.key(), with_lines(child, lines));
  return copy;
}

bool is_library(const std::string& chart) {
  const std::string file = path_in(chart, "Chart.yaml");
  return is_file(file) && parse_yaml(read_text(file), file)["type"].text() == "library";
}

// Helm heads each document with "# Source: CHART/templates/FILE".
std::string template_named_in(std::string_view document) {
  constexpr std::string_view kMark = "---\n# Source: ";
  if (!document.starts_with(kMark)) return "";
  const std::string_view name = document.substr(0, document.find('\n', kMark.size()));
  return std::string(trim(name.substr(name.find('/') + 1)));
}

// Helm loads a chart whole, and a template can read any of its files.
void note_chart_files(const std::string& path, std::set<std::string>& seen) {
  if (!is_folder(path)) return note_input(path);
  if (!seen.insert(real_path(path)).second) return;
  try {
    for (const std::string& inner : list_folder(path)) note_chart_files(inner, seen);
  } catch (const Error&) {
    return;  // Helm says so, unless it ignores that folder.
  }
}

}  // namespace

bool is_chart_folder(const std::string& folder) { return is_file(path_in(folder, "Chart.yaml")); }

bool is_chart(const std::string& path) { return path.ends_with(".tgz") || is_chart_folder(path); }

std::optional<std::string> enclosing_chart(const std::string& path) {
  std::optional<std::string> chart;
  std::string below = path;
  for (const std::string& folder : folders_above(path)) {
    if (is_one_of(last_name_of(real_path(below)),
                  {"templates", "charts", "Chart.yaml", "values.yaml"}) &&
        is_chart_folder(folder)) {
      chart = folder;
    }
    below = folder;
  }
  return chart;
}

std::string render_chart(const std::string& chart, const ManifestOptions& options,
                         const std::vector<std::string>& flags) {
  std::vector<std::string> command{"helm", "template", "--namespace=" + options.ns};
  for (const std::string& file : options.values) command.push_back("--values=" + file);
  command.insert(command.end(), flags.begin(), flags.end());
  command.emplace_back("--");
  if (!options.release.empty()) command.push_back(options.release);
  // Helm would take a bare name for that of a chart in a repository.
  command.push_back(chart.starts_with('/') ? chart : "./" + chart);
  const std::string failure = "cannot render the chart " + printable(chart);
  auto output = output_of_tool(std::move(command), failure,
                               "Mend the chart, or give the values that it needs with --values");
  if (output) return std::move(*output);
  throw Error(failure + ": helm is not on the PATH", "Install Helm, or give its output with -f -");
}

ParsedInput read_chart(const Input& input, const ManifestOptions& options) {
  const std::string& path = input.path;
  ParsedInput parsed;
  std::set<std::string> seen;
  note_chart_files(path, seen);
  for (const std::string& file : options.values) note_input(file);
  if (is_library(path)) return parsed;
  const std::string output = render_chart(path, options);

  std::map<std::string, std::vector<DocumentText>> by_template;
  std::string name;
  for (const DocumentText& document : split_documents(output)) {
    if (std::string own = template_named_in(document.text); !own.empty()) name = std::move(own);
    by_template[name].push_back(document);
  }
  ObjectContext context = context_for(path, options);
  context.rendered_as = options.release.empty() ? "release-name" : options.release;
  for (const auto& [relative, documents] : by_template) {
    const std::string file = path_in(path, relative);
    context.file = printable(file);
    // One that is inside an archive has no lines to point at.
    const auto lines = lines_in_template(is_file(file) ? read_text(file) : "", documents);
    const auto add = [&](const Doc& object) {
      Doc placed = with_lines(object, lines);
      if (placed.line() == 0) placed.set_line(placed["kind"].line());
      parsed.add(placed, context);
    };
    for (const DocumentText& document : documents) {
      try {
        for_each_object(document, "what Helm renders from " + context.file, add);
      } catch (const Error& error) {
        parsed.warnings.add_failure(error.what());
      }
    }
  }
  return parsed;
}

}  // namespace snug
