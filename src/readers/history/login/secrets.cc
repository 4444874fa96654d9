#include "history/login/secrets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/text.h"

namespace snug {

std::string one_line_secret(std::string_view text, const std::string& origin) {
  text = trim(text);
  if (text.empty()) throw Error(origin + " is empty", "Check what was meant to fill it");
  if (std::ranges::any_of(text,
                          [](unsigned char c) { return c != '\t' && std::iscntrl(c) != 0; })) {
    throw Error(origin + " holds a line break or another control character", "Put it on one line");
  }
  return std::string(text);
}

std::string bearer_token_in(std::string_view text, const std::string& origin) {
  constexpr std::string_view kScheme = "bearer ";
  text = trim(text);
  if (lower(text).starts_with(kScheme)) text.remove_prefix(kScheme.size());
  return one_line_secret(text, origin);
}

std::string checked_header(std::string_view line, const std::string& origin) {
  const std::string header = one_line_secret(line, origin);
  const std::size_t colon = header.find(':');
  const std::string name(trim(std::string_view(header).substr(0, colon)));
  const auto fits_a_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  if (colon == std::string::npos || colon + 1 == header.size() || name.empty() ||
      !std::ranges::all_of(name, fits_a_name)) {
    throw Error(origin + " is not a header", "Write it as 'Name: value', in quotes");
  }
  return name + ": " + std::string(trim(std::string_view(header).substr(colon + 1)));
}

std::vector<std::string> headers_in(std::string_view text, const std::string& origin) {
  std::vector<std::string> headers;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    headers.push_back(checked_header(line, fmt::format("line {} of {}", number, origin)));
  }
  return headers;
}

}  // namespace snug
