#include "base/http/curl_options.h"

#include <algorithm>
#include <utility>
#include "base/text.h"

namespace snug {
namespace {

void set_pem(CURL* handle, CURLoption option, std::string pem) {
  if (pem.empty()) return;
  curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
  curl_easy_setopt(handle, option, &blob);
}

}  // namespace

void set_security(CURL* handle, const Endpoint& endpoint, const Credentials& credentials) {
  set_pem(handle, CURLOPT_CAINFO_BLOB, endpoint.ca_pem);
  if (!endpoint.ca_pem.empty()) {
    // A given authority replaces the system's; it does not join them.
    curl_easy_setopt(handle, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(handle, CURLOPT_CAPATH, nullptr);
  }
  if (endpoint.skip_tls_verify) {
    curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, 0L);
  }
  set_pem(handle, CURLOPT_SSLCERT_BLOB, credentials.certificate_pem);
  set_pem(handle, CURLOPT_SSLKEY_BLOB, credentials.key_pem);
  if (!credentials.username.empty()) {
    curl_easy_setopt(handle, CURLOPT_USERNAME, credentials.username.c_str());
    curl_easy_setopt(handle, CURLOPT_PASSWORD, credentials.password.c_str());
  }
  if (!credentials.aws_scope.empty()) {
    curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, ("aws:amz:" + credentials.aws_scope).c_str());
  }
}

// Follows Go's rules, as kubectl does, where libcurl's differ: upper case wins, ALL_PROXY means
// nothing, and loopback is never proxied.
void set_proxy(CURL* handle, const Endpoint& endpoint) {
  const auto variable = [](const char* name) {
    const std::string value = environment(name);
    return value.empty() ? environment(lower(name).c_str()) : value;
  };
  std::string proxy = endpoint.proxy_url;
  std::string exceptions;
  if (proxy.empty() && !endpoint.url.is_loopback()) {
    proxy = variable(endpoint.url.scheme == "https" ? "HTTPS_PROXY" : "HTTP_PROXY");
    exceptions = variable("NO_PROXY");
  }
  // Go has a SOCKS proxy resolve the name, which libcurl calls socks5h.
  if (proxy.starts_with("socks5://")) proxy.insert(6, "h");
  curl_easy_setopt(handle, CURLOPT_PROXY, proxy.c_str());
  curl_easy_setopt(handle, CURLOPT_NOPROXY, exceptions.c_str());
}

// libcurl verifies the URL's host, so another TLS name goes in the URL and the real host here.
std::vector<std::string> connection_overrides(const Endpoint& endpoint) {
  if (endpoint.tls_server_name.empty()) return {};
  return {"::" + endpoint.url.host + ":"};
}

std::string address_of(const Endpoint& endpoint, const Credentials& credentials,
                       const HttpRequest& request) {
  Url url = endpoint.url;
  if (!endpoint.tls_server_name.empty()) url.host = endpoint.tls_server_name;
  QueryParameters query = request.query;
  // AWS checks the signature against the sorted query, and libcurl before 8.3 does not sort it.
  if (!credentials.aws_scope.empty()) {
    std::ranges::sort(query, {}, [](const auto& parameter) {
      return std::pair(percent_encode(parameter.first), percent_encode(parameter.second));
    });
  }
  return url.text() + request.path + (query.empty() ? "" : "?") + encode_query(query);
}

std::vector<std::string> headers_of(const Endpoint& endpoint, const Credentials& credentials,
                                    const HttpRequest& request) {
  std::vector<std::string> headers = endpoint.headers;
  headers.insert(headers.end(), request.headers.begin(), request.headers.end());
  headers.insert(headers.end(), credentials.headers.begin(), credentials.headers.end());
  // libcurl before 8.1 would sign this header, which it never sends.
  if (credentials.aws_scope.empty()) headers.emplace_back("Expect:");
  if (!credentials.bearer_token.empty()) {
    headers.push_back("Authorization: Bearer " + credentials.bearer_token);
  }
  for (const auto& header : headers) {
    if (header.find_first_of("\r\n") != std::string::npos) {
      throw Error("a token or header for " + endpoint.name + " holds a line break",
                  "Put it on one line");
    }
  }
  return headers;
}

}  // namespace snug
