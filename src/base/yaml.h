#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/doc.h"

namespace snug {

// Reads each document of UTF-8 YAML as kubectl does: YAML 1.1 scalars (`yes` is true), aliases and
// merge keys expanded, the last duplicate key winning. Text that is JSON is parsed as JSON.
// Throws an Error that names `source` and the line, after the documents before it were handed over.
void parse_yaml_documents(std::string_view text, const std::string& source,
                          const std::function<void(Doc)>& on_document, int first_line = 1);

// The first document, or null.
Doc parse_yaml(std::string_view text, const std::string& source, int first_line = 1);

// For snug's own files, where a key given twice or a second document is an Error, not a loss.
Doc parse_strict_yaml(std::string_view text, const std::string& source);

// What an unquoted scalar means.
Doc resolve_plain_scalar(std::string_view text);

// What `<<: source` does to a map. In a list of maps, the earlier one wins. False for other values.
bool merge_into(Doc& map, const Doc& source);

std::string to_yaml(const Doc& doc);

}  // namespace snug
