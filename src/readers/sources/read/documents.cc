#include "sources/read/documents.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"

namespace snug {
namespace {

using OnObject = std::function<void(const Doc&)>;
constexpr auto kNone = std::string_view::npos;
constexpr std::string_view kSpace = " \t\r\n";

bool starts_as_json(std::string_view text) {
  text = trim(text);
  return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
}

// Where the object that the text starts with ends.
std::size_t json_object_end(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\n' && text.substr(at).starts_with("\n---")) return at;
    if (letter == '\\') {
      ++at;
    } else if (letter == '"') {
      quoted = !quoted;
    } else if (!quoted && letter == '{') {
      ++depth;
    } else if (!quoted && letter == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return text.size();
}

std::size_t yaml_document_end(std::string_view text) {
  for (auto at = text.find("\n---"); at != kNone; at = text.find("\n---", at + 1)) {
    const bool is_marker = contains(kSpace, text.substr(at + 4, 1));
    const auto line_before = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
    // A directive belongs to the document that follows it.
    if (is_marker && text[line_before] != '%') return at + 1;
  }
  return text.size();
}

std::size_t document_end(std::string_view text) {
  if (starts_as_json(text)) {
    const std::size_t end = json_object_end(text);
    if (starts_as_json(text.substr(end))) return end;
  }
  return yaml_document_end(text);
}

void unwrap(const Doc& doc, const OnObject& on_object);

void unwrap_item(const Doc& item, const Doc& list, const OnObject& on_object) {
  const std::string& kind = list["kind"].text();
  if (!item.is_map() || !item["kind"].is_null() || kind == "List") return unwrap(item, on_object);
  Doc typed = item;
  typed.set("kind", kind.substr(0, kind.rfind("List")));
  typed.set("apiVersion", list["apiVersion"]);
  on_object(typed);
}

void unwrap(const Doc& doc, const OnObject& on_object) {
  if (doc.is_list()) {
    for (const Doc& item : doc) unwrap(item, on_object);
  } else if (doc["kind"].text().ends_with("List") && doc.find("items") != nullptr) {
    for (const Doc& item : doc["items"]) unwrap_item(item, doc, on_object);
  } else if (doc.is_map()) {
    on_object(doc);
  }
}

// A dump can be hundreds of megabytes, so its items are not all held at once. False if the text
// turns out to be YAML's flow style.
bool read_json(const DocumentText& document, const std::string& source, const OnObject& on_object) {
  const auto read_items = [&](const OnObject& on_item) {
    return parse_json_items(std::string(document.text), source, "items", on_item,
                            document.first_line);
  };
  bool any_kindless = false;
  bool any_handed_over = false;
  Doc rest;
  try {
    rest = read_items([&](const Doc& item) {
      const bool kindless = item["kind"].is_null();
      (kindless ? any_kindless : any_handed_over) = true;
      if (!kindless) unwrap(item, on_object);
    });
  } catch (const Error&) {
    if (any_handed_over) throw;
    return false;
  }
  rest.set_line(rest["kind"].line());
  // These take their kind from the list's, which may stand after them.
  if (any_kindless && rest["kind"].text().ends_with("List")) {
    read_items([&](const Doc& item) {
      if (item["kind"].is_null()) unwrap_item(item, rest, on_object);
    });
  }
  unwrap(rest, on_object);
  return true;
}

// The first line on which `{{` stands where YAML takes it for structure; 0 if none does.
int template_line(const DocumentText& document) {
  int number = document.first_line;
  for (const std::string_view written : split(document.text, '\n')) {
    const std::string_view line = trim(written);
    if (line.starts_with("{{") || line.starts_with("- {{") || line.starts_with("{%") ||
        (!line.starts_with('#') && contains(line, ": {{"))) {
      return number;
    }
    ++number;
  }
  return 0;
}

}  // namespace

std::vector<DocumentText> split_documents(std::string_view text) {
  std::vector<DocumentText> documents;
  for (int line = 1; !text.empty();) {
    const std::string_view one = text.substr(0, document_end(text));
    documents.push_back({one, line});
    line += static_cast<int>(std::ranges::count(one, '\n'));
    text.remove_prefix(one.size());
  }
  return documents;
}

void for_each_object(const DocumentText& document, const std::string& source,
                     const OnObject& on_object) {
  if (starts_as_json(document.text) && read_json(document, source, on_object)) return;
  try {
    parse_yaml_documents(
        document.text, source, [&](const Doc& doc) { unwrap(doc, on_object); },
        document.first_line);
  } catch (const Error& error) {
    const int line = template_line(document);
    if (line == 0 || contains(error.cause(), "looks like a template")) throw;
    throw Error(error.cause(), fmt::format("Line {} looks like a template: render it first", line));
  }
}

std::vector<Doc> objects_in(std::string_view text, const std::string& source,
                            const std::function<void(std::string_view)>& on_unparsed) {
  std::vector<Doc> objects;
  for (const DocumentText& document : split_documents(text)) {
    try {
      for_each_object(document, source, [&](const Doc& object) { objects.push_back(object); });
    } catch (const Error&) {
      if (on_unparsed) on_unparsed(document.text);
    }
  }
  return objects;
}

std::string text_if_small(const std::string& file) {
  try {
    return is_small_file(file) ? read_text(file) : "";
  } catch (const Error&) {
    return "";
  }
}

Doc yaml_if_small(const std::string& file) {
  try {
    return parse_yaml(text_if_small(file), file);
  } catch (const Error&) {
    return {};
  }
}

const Doc* find_key(const Doc& doc, std::string_view key) {
  if (doc.key() == key && !doc.is_null()) return &doc;
  for (const Doc& child : doc) {
    if (const Doc* found = find_key(child, key)) return found;
  }
  return nullptr;
}

}  // namespace snug
