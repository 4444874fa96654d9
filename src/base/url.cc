#include "base/url.h"

#include <curl/curl.h>

#include <memory>

#include "base/text.h"

namespace snug {
namespace {

std::string take(char* text) {
  std::string copy = text == nullptr ? "" : text;
  curl_free(text);
  return copy;
}

}  // namespace

bool Url::is_loopback() const {
  const bool numeric = host.find_first_not_of("0123456789.") == std::string::npos;
  return host == "localhost" || host == "[::1]" || (numeric && host.starts_with("127."));
}

std::optional<Url> parse_url(std::string_view text, std::string_view default_scheme) {
  std::string full(trim(text));
  if (!contains(full, "://")) full = std::string(default_scheme) + "://" + full;
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, full.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* value = nullptr;
    curl_url_get(parsed.get(), which, &value, flags);
    return take(value);
  };
  Url url{.scheme = part(CURLUPART_SCHEME),
          .host = part(CURLUPART_HOST),
          .port = part(CURLUPART_PORT),
          .path = part(CURLUPART_PATH),
          .username = part(CURLUPART_USER, CURLU_URLDECODE),
          .password = part(CURLUPART_PASSWORD, CURLU_URLDECODE)};
  if (!is_one_of(url.scheme, {"http", "https"}) || url.host.empty()) return std::nullopt;
  while (url.path.ends_with('/')) url.path.pop_back();
  return url;
}

std::string percent_encode(std::string_view text) {
  if (text.empty()) return "";
  return take(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
}

std::string encode_query(const QueryParameters& parameters) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : parameters) {
    pairs.push_back(percent_encode(name) + "=" + percent_encode(value));
  }
  return join(pairs, "&");
}

}  // namespace snug
