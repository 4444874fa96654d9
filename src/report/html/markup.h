#pragma once

#include <string>
#include <string_view>

#include "base/doc.h"
#include "report/table.h"

// The smallest pieces of a page. All text passes through `escaped`, and the script inserts nothing
// as markup that was not made here.
namespace snug::html {

// Safe between tags and in a quoted attribute, and free of control characters and broken UTF-8.
std::string escaped(std::string_view text);

// The style sheet's class. Empty for the plain tone.
std::string_view class_of(Tone tone);

// `inner` is markup. The class is left out if it is empty.
std::string element(std::string_view tag, std::string_view classes, std::string_view inner);
std::string text_element(std::string_view tag, std::string_view classes, std::string_view text);

// What the script replaces when the service has something newer, or a filter changes.
std::string part(std::string_view name, std::string_view inner);

// A cell's words, after what they change from.
std::string value_of(const Cell& cell);

// "10,000 containers"
std::string counted(std::int64_t count, std::string_view noun);

// Data that the script reads with `unpack`. JSON longer than `plain_bytes` is compressed.
std::string data_element(std::string_view name, const Doc& data, std::size_t plain_bytes);

}  // namespace snug::html
