#pragma once

#include <curl/curl.h>
#include <string>
#include <vector>
#include "base/http/http.h"

// Where a request goes and who sends it, in libcurl's terms.
namespace snug {

void set_security(CURL* handle, const Endpoint& endpoint, const Credentials& credentials);
void set_proxy(CURL* handle, const Endpoint& endpoint);

// For CURLOPT_CONNECT_TO.
std::vector<std::string> connection_overrides(const Endpoint& endpoint);
std::string address_of(const Endpoint& endpoint, const Credentials& credentials,
                       const HttpRequest& request);
// Throws Error if one holds a line break.
std::vector<std::string> headers_of(const Endpoint& endpoint, const Credentials& credentials,
                                    const HttpRequest& request);

}  // namespace snug
