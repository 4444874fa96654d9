#pragma once

#include <string>
#include <string_view>

#include "base/doc.h"

namespace snug {

// The text of one YAML or JSON document, changed as little as it takes for it to read as `wanted`.
// The text is UTF-8 with no byte-order mark, and may be empty or hold only comments.
//
// Comments, order, quoting, indentation, flow style and line ends stay. New keys go last. A value
// with an anchor is edited where it is written, and each alias that must then differ from it is
// expanded. For YAML inside a string, rewrite that string and make it part of `wanted`.
//
// The result is parsed again. If it is not `wanted`, or lacks a comment, this throws an Error.
std::string rewrite(std::string_view text, const Doc& wanted, const std::string& source);

}  // namespace snug
