#pragma once

#include <string>
#include <string_view>

namespace snug {

// Throws the Error of DocLimits for JSON with too many values, without building any of them. Each
// item of the list under `streamed_key` counts by itself.
void refuse_huge_json(std::string_view text, const std::string& source, int first_line,
                      std::string_view streamed_key = "");

}  // namespace snug
