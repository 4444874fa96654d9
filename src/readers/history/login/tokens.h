#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/http/http.h"

namespace snug {

// The file is read for each request, since agents replace tokens as they age. Throws Error at once
// if it holds no token.
Login login_from_token_file(const std::string& path);

// The command prints a token, bare or in the JSON of Azure's or Google's CLI, OAuth or a kubectl
// plugin. It runs at the first request, and again before the token expires or when it is refused.
Login login_from_command(std::string_view command, Seconds time_limit);

// Splits at spaces, minding quotes and backslashes as a shell does. Nothing is expanded.
std::vector<std::string> command_words(std::string_view command);

}  // namespace snug
