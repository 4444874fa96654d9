#pragma once

#include <string_view>

namespace snug {

// Whether the comments that open a text say that a program wrote it, or forbid an edit of it.
bool has_generated_header(std::string_view text);

// Whether a document in it is headed as `helm template` heads them.
bool is_helm_output(std::string_view text);

}  // namespace snug
