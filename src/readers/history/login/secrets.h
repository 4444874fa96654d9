#pragma once

#include <string>
#include <string_view>
#include <vector>

// Everything here throws Error, and none quotes a secret. `origin` says where one came from.
namespace snug {

// Without the space around it. Refuses an empty text, and one that would break out of a header.
std::string one_line_secret(std::string_view text, const std::string& origin);
// The same, and without any "Bearer " in front.
std::string bearer_token_in(std::string_view text, const std::string& origin);
// "Name: value".
std::string checked_header(std::string_view line, const std::string& origin);
// One on each line that is not blank or a comment.
std::vector<std::string> headers_in(std::string_view text, const std::string& origin);

}  // namespace snug
