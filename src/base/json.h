#pragma once

#include <functional>
#include <string>

#include "base/doc.h"

namespace snug {

// Throws an Error that names `source` and the line, but never quotes the text: it may be a secret.
Doc parse_json(std::string text, const std::string& source, int first_line = 1);

// As parse_json for an object, but the items of its list `key` go to `on_item` one at a time and
// are left out of the result, so that a large reply is never held as one Doc.
Doc parse_json_items(std::string text, const std::string& source, std::string_view key,
                     const std::function<void(const Doc&)>& on_item, int first_line = 1);

enum class JsonStyle { kIndented, kCompact };
std::string to_json(const Doc& doc, JsonStyle style = JsonStyle::kIndented);

inline std::string compact(const Doc& doc) { return to_json(doc, JsonStyle::kCompact); }

}  // namespace snug
