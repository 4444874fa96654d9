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

}  // namespace snug
