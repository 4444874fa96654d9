#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace snug {

using QueryParameters = std::vector<std::pair<std::string, std::string>>;

// An http or https address, with any login split off so that it is never printed.
struct Url {
  std::string scheme;
  std::string host;  // An IPv6 address keeps its brackets.
  std::string port;  // Empty for the scheme's default.
  std::string path;  // Without a trailing slash.
  std::string username;
  std::string password;

  std::string origin() const { return scheme + "://" + host + (port.empty() ? "" : ":" + port); }
  std::string text() const { return origin() + path; }
  bool is_loopback() const;
};

std::optional<Url> parse_url(std::string_view text, std::string_view default_scheme);

std::string percent_encode(std::string_view text);
std::string encode_query(const QueryParameters& parameters);

}  // namespace snug
