#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/pieces.h"
#include "base/url.h"

namespace snug {

// A GET or HEAD that the service received.
struct WebRequest {
  std::string path;  // Decoded, as the query is.
  QueryParameters query;
  QueryParameters headers;  // Their names are in lower case.
  std::string peer;         // The address that it came from.

  std::vector<std::string> parameters(std::string_view name) const { return named(query, name); }
  // The last of that name. Empty if there is none.
  std::string parameter(std::string_view name) const {
    const std::vector<std::string> all = parameters(name);
    return all.empty() ? "" : all.back();
  }
  std::vector<std::string> header_lines(std::string_view name) const {
    return named(headers, name);
  }

 private:
  static std::vector<std::string> named(const QueryParameters& pairs, std::string_view name) {
    std::vector<std::string> values;
    for (const auto& [key, value] : pairs) {
      if (key == name) values.push_back(value);
    }
    return values;
  }
};

constexpr const char* kHtmlType = "text/html; charset=utf-8";
constexpr const char* kJsonType = "application/json";
constexpr const char* kTextType = "text/plain; charset=utf-8";

struct WebReply {
  int status = 200;
  std::string content_type = kTextType;
  std::string body;
  std::map<std::string, std::string> headers;  // They outrank the server's own.
  // Set if `body` is gzipped, which the server undoes for a client that cannot.
  std::optional<std::size_t> unpacked_size;
};

// Compresses a body as it is written, so that a large one is never held whole.
WebReply packed_reply(std::string content_type, const Pieces& body);

// Thrown by whatever handles a request, to end it with that status and one sentence.
struct WebError : std::runtime_error {
  WebError(int code, const std::string& message) : std::runtime_error(message), status(code) {}

  int status;
};

}  // namespace snug
