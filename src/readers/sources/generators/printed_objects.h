#pragma once

#include <string>
#include <string_view>

#include "sources/read/parsed_input.h"

namespace snug {

// Adds the objects that a program has printed: YAML or JSON, at any depth of maps and lists, and as
// YAML in a string too. They get no lines, since no file has them. Throws Error.
void add_printed_objects(std::string_view output, const std::string& source,
                         const SourceContext& context, ParsedInput& parsed);

}  // namespace snug
