#include "service_fixture.h"

#include <curl/curl.h>

#include <memory>

#include "base/json.h"
#include "base/text.h"

namespace snug {
namespace {

Arguments service_command(Arguments arguments) {
  if (!has(arguments, "--listen")) arguments.insert(arguments.end(), {"--listen", "127.0.0.1:0"});
  arguments.insert(arguments.begin(), built_path("snug"));
  return arguments;
}

std::size_t append_fetched(char* bytes, std::size_t /*size*/, std::size_t count, void* text) {
  static_cast<std::string*>(text)->append(bytes, count);
  return count;
}

}  // namespace

Doc Fetched::json() const { return parse_json(body, "a reply of " + excerpt(body)); }

Fetched http_get(const std::string& url, const std::vector<std::string>& headers,
                 const std::string& ca_pem) {
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  curl_slist* lines = nullptr;
  for (const std::string& header : headers) lines = curl_slist_append(lines, header.c_str());
  Fetched fetched;
  std::string head;
  std::string authority = ca_pem;
  curl_blob blob{authority.data(), authority.size(), CURL_BLOB_NOCOPY};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, 120L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "identity");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_fetched);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &fetched.body);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &head);
  if (!ca_pem.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &blob);
  long status = 0;
  if (curl_easy_perform(curl) == CURLE_OK) curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_slist_free_all(lines);
  fetched.status = static_cast<int>(status);
  for (const std::string_view line : split(head, '\n')) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    fetched.headers[lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
  return fetched;
}

Service::Service(Arguments arguments, const Arguments& launcher)
    : process_(launcher + service_command(std::move(arguments))) {
  process_.wait_until_ready([&] {
    const std::string text = log();
    const std::size_t start = text.find("http", text.find("listening"));
    const std::size_t end = text.find_first_of("\" \n", start);
    if (end != std::string::npos) url_ = text.substr(start, end - start);
    return !url_.empty();
  });
}

int Service::port() const { return std::stoi(url_.substr(url_.rfind(':') + 1)); }

Fetched Service::get(const std::string& target, const std::vector<std::string>& headers) const {
  return http_get(url_ + target, headers, ca_pem);
}

void Service::wait_until_ready() const {
  process_.wait_until_ready([&] { return get("/readyz").status == 200; });
}

void Service::wait_for_refresh() const {
  const double before = metric("snug_refreshes_total").value();
  process_.wait_until_ready([&] { return metric("snug_refreshes_total") >= before + 2; });
}

std::optional<double> Service::metric(const std::string& series) const {
  const std::string text = get("/metrics").body;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(series + " ")) return parse_number(line.substr(series.size() + 1));
  }
  return std::nullopt;
}

}  // namespace snug
