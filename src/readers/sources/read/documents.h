#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/doc.h"

namespace snug {

// One document of a file. Each is parsed alone, so that a broken one costs no other, and so that a
// long file can use every core.
struct DocumentText {
  std::string_view text;
  int first_line = 1;
};

// Cuts YAML at each `---`, and a stream of JSON objects between them.
std::vector<DocumentText> split_documents(std::string_view text);

// Hands over the document, or the items of a List, however deep. An item of a typed list is given
// its kind. Throws an Error that names `source` and the line.
void for_each_object(const DocumentText& document, const std::string& source,
                     const std::function<void(const Doc&)>& on_object);

// The objects of the documents that parse. `on_unparsed` gets the text of each other.
std::vector<Doc> objects_in(std::string_view text, const std::string& source,
                            const std::function<void(std::string_view)>& on_unparsed = {});

// Of a file that is read on the chance that it matters. Empty if it is large or cannot be read.
std::string text_if_small(const std::string& file);
// Its first document. Null in those cases, and if it does not parse.
Doc yaml_if_small(const std::string& file);

// The first value with this key, at any depth. Null if there is none.
const Doc* find_key(const Doc& doc, std::string_view key);

inline const std::string& name_of_object(const Doc& object) {
  return object["metadata"]["name"].text();
}
inline const std::string& namespace_of(const Doc& object) {
  return object["metadata"]["namespace"].text();
}

// To a map under the key, or to a list.
inline void add_child(Doc& parent, const std::string& key, Doc child) {
  parent.is_map() ? parent.set(key, std::move(child)) : parent.push(std::move(child));
}

}  // namespace snug
