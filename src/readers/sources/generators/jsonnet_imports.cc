#include "sources/generators/jsonnet_imports.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"

namespace snug {
namespace {

bool is_jsonnet_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::size_t past(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

// A text block ends at the first line that is indented less than its first.
std::size_t past_text_block(std::string_view text, std::size_t at) {
  at = past(text, "\n", at);
  while (at < text.size() && (text[at] == '\n' || text[at] == '\r')) ++at;
  const std::string_view indent = text.substr(at, text.find_first_not_of(" \t", at) - at);
  while (at < text.size() && !indent.empty() &&
         (text[at] == '\n' || text[at] == '\r' || text.substr(at).starts_with(indent))) {
    at = past(text, "\n", at);
  }
  return past(text, "|||", at);
}

std::size_t past_jsonnet_string(std::string_view text, std::size_t at) {
  const bool is_verbatim = text[at] == '@';
  if (is_verbatim) ++at;
  const char quote = text[at];
  for (++at; at < text.size(); ++at) {
    const bool is_doubled = at + 1 < text.size() && text[at + 1] == quote;
    if (is_verbatim ? text[at] == quote && is_doubled : text[at] == '\\') {
      ++at;
    } else if (text[at] == quote) {
      return at + 1;
    }
  }
  return text.size();
}

bool starts_jsonnet_string(std::string_view text) {
  if (text.starts_with('@')) text.remove_prefix(1);
  return text.starts_with('"') || text.starts_with('\'');
}

bool starts_jsonnet_gap(std::string_view text) {
  return contains(" \t\r\n#", text.substr(0, 1)) || text.starts_with("//") ||
         text.starts_with("/*");
}

std::size_t past_jsonnet_token(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with('#') || rest.starts_with("//")) return past(text, "\n", at);
  if (rest.starts_with("/*")) return past(text, "*/", at + 2);
  if (rest.starts_with("|||")) return past_text_block(text, at);
  if (starts_jsonnet_string(rest)) return past_jsonnet_string(text, at);
  if (!is_jsonnet_letter(rest[0])) return at + 1;
  while (at < text.size() && is_jsonnet_letter(text[at])) ++at;
  return at;
}

class JsonnetGatherer {
 public:
  JsonnetGatherer(const std::vector<std::string>& search, const std::string& tanka, OwnFiles& files)
      : search_(search), tanka_(tanka), files_(files) {}

  JsonnetProgram gather(const std::string& file) {
    add(file, true);
    while (!open_.empty()) {
      const std::size_t index = open_.back();
      open_.pop_back();
      std::string text = with_imports_named(JsonnetProgram::File(program_.files[index]));
      program_.files[index].text = std::move(text);
    }
    return std::move(program_);
  }

 private:
  std::string add(const std::string& path, bool is_code) {
    const auto [entry, is_new] =
        indexes_.try_emplace({real_path(path), is_code}, program_.files.size());
    if (is_new) program_.files.push_back({path, path.empty() ? tanka_ : files_.text(path)});
    if (is_new && is_code) open_.push_back(entry->second);
    return JsonnetProgram::name_of(entry->second);
  }

  std::string name_for(const JsonnetImport& import, const std::string& folder) {
    if (import.path == "tk" && !tanka_.empty()) return add("", false);
    for (std::size_t at = 0; at <= search_.size(); ++at) {
      const std::string path = path_in(at == 0 ? folder : search_[at - 1], import.path);
      if (is_file(path) && files_.holds(path)) return add(path, import.is_code);
    }
    program_.missing.push_back(import.path);
    return JsonnetProgram::name_of_missing(program_.missing.size() - 1);
  }

  std::string with_imports_named(const JsonnetProgram::File& file) {
    std::string made;
    std::size_t copied = 0;
    for (const JsonnetImport& import : find_jsonnet_imports(file.text)) {
      made.append(file.text, copied, import.start - copied);
      made += "'" + name_for(import, folder_of(file.path)) + "'";
      copied = import.end;
    }
    return made + file.text.substr(copied);
  }

  const std::vector<std::string>& search_;
  const std::string& tanka_;
  OwnFiles& files_;
  JsonnetProgram program_;
  std::map<std::pair<std::string, bool>, std::size_t> indexes_;
  std::vector<std::size_t> open_;  // Those whose imports are still to be followed.
};

}  // namespace

std::vector<JsonnetImport> find_jsonnet_imports(std::string_view text) {
  std::vector<JsonnetImport> imports;
  if (!contains(text, "import")) return imports;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = std::exchange(at, past_jsonnet_token(text, at));
    const std::string_view word = text.substr(start, at - start);
    if (word[0] != 'i' || !is_one_of(word, {"import", "importstr", "importbin"})) continue;
    while (at < text.size() && (starts_jsonnet_gap(text.substr(at)) || text[at] == '(')) {
      at = past_jsonnet_token(text, at);
    }
    if (!starts_jsonnet_string(text.substr(at))) {
      throw Error("it has an import that names no file", "Put the path in quotes");
    }
    const std::size_t end = past_jsonnet_string(text, at);
    const std::size_t first = at + (text[at] == '@' ? 2 : 1);
    imports.push_back({at, end, std::string(text.substr(first, std::max(end - 1, first) - first)),
                       word == "import"});
    at = end;
  }
  return imports;
}

JsonnetProgram gather_jsonnet(const std::string& file, const std::vector<std::string>& search,
                              const std::string& tanka, OwnFiles& files) {
  return JsonnetGatherer(search, tanka, files).gather(file);
}

}  // namespace snug
