#include "cluster/api/api_server.h"

#include <set>

#include "base/json.h"
#include "base/text.h"

namespace snug {
namespace {

constexpr const char* kPageSize = "500";
constexpr const char* kAcceptJson = "Accept: application/json";
constexpr int kMaxListStarts = 3;

}  // namespace

std::string_view ApiResource::group() const {
  return contains(group_version, "/") ? group_version.substr(0, group_version.find('/')) : "";
}

std::string ApiResource::name() const {
  return std::string(plural).append(group().empty() ? "" : ".").append(group());
}

std::string ApiResource::version_path() const {
  return std::string(group().empty() ? "/api/" : "/apis/").append(group_version);
}

std::string ApiResource::path_in(const std::string& ns) const {
  return version_path() + (ns.empty() ? "/" : "/namespaces/" + percent_encode(ns) + "/") +
         std::string(plural);
}

std::optional<Failure> ApiServer::peek(const ApiResource& resource, const std::string& ns,
                                       const std::string& name) {
  try {
    http_.fetch_json({.path = resource.path_in(ns) + (name.empty() ? "" : "/" + name),
                      .query = {{"limit", "1"}},
                      .headers = {kAcceptJson}});
    return std::nullopt;
  } catch (const HttpError& error) {
    return Failure{error.status(), error};
  }
}

std::optional<Failure> ApiServer::get(const ApiResource& resource, const std::string& ns,
                                      const std::string& name, Doc& object) {
  try {
    object = parse_json(http_.fetch_json({.path = resource.path_in(ns) + "/" + percent_encode(name),
                                          .headers = {kAcceptJson}}),
                        "the reply from " + http_.describe());
    return std::nullopt;
  } catch (const HttpError& error) {
    if (error.status() == 401) throw;
    return Failure{error.status(), error};
  } catch (const Error& error) {
    return Failure{0, error};
  }
}

Doc ApiServer::discover(const std::string& path, const decltype(HttpRequest::query)& query) {
  try {
    return parse_json(http_.fetch_json({.path = path, .query = query, .headers = {kAcceptJson}}),
                      "the reply from " + http_.describe());
  } catch (const HttpError& error) {
    // A server in trouble must not pass for one that lacks the document.
    if (error.status() < 403 || error.status() == 429 || error.status() >= 500) throw;
    return {};
  }
}

std::optional<std::int64_t> ApiServer::count(const ApiResource& resource) {
  const Doc page = discover(resource.path_in(""), {{"limit", "1"}});
  const auto remaining = page.at_path("metadata.remainingItemCount").integer();
  const bool has_more = !page.at_path("metadata.continue").text().empty();
  if (page.find("items") == nullptr || (has_more && !remaining)) return std::nullopt;
  return std::ssize(page["items"].children()) +
         std::clamp<std::int64_t>(remaining.value_or(0), 0, 100'000'000);
}

std::optional<Failure> ApiServer::read_list(const ApiResource& resource, const std::string& ns,
                                            const OnItem& on_item,
                                            const std::function<void()>& discard,
                                            std::string* version) {
  for (int start = 1;; ++start) {
    try {
      std::string listed_at = read_pages(resource, ns, on_item);
      if (version != nullptr) *version = std::move(listed_at);
      return std::nullopt;
    } catch (const HttpError& error) {
      if (error.status() == 401) throw;
      discard();
      // 410 says that the token for the next page has expired.
      if (error.status() != 410 || start == kMaxListStarts) return Failure{error.status(), error};
    } catch (const Error& error) {
      discard();
      return Failure{0, error};
    }
  }
}

std::string ApiServer::read_pages(const ApiResource& resource, const std::string& ns,
                                  const OnItem& on_item) {
  const std::string source = "the reply from " + http_.describe();
  const auto bad_reply = [&](const char* problem) {
    return Error(source + problem, "Check the server's address and any proxy in front of it");
  };
  std::set<std::string> tokens;
  HttpRequest request{
      .path = resource.path_in(ns), .query = {{"limit", kPageSize}}, .headers = {kAcceptJson}};
  for (;;) {
    if (!resource.label_selector.empty()) {
      request.query.emplace_back("labelSelector", resource.label_selector);
    }
    if (!resource.field_selector.empty()) {
      request.query.emplace_back("fieldSelector", resource.field_selector);
    }
    const Doc page = parse_json_items(http_.fetch_json(request), source, "items", on_item);
    const Doc* items = page.find("items");
    if (items == nullptr || !(items->is_list() || items->is_null())) {
      throw bad_reply(" is not a Kubernetes list");
    }
    const std::string& token = page.at_path("metadata.continue").text();
    if (token.empty()) return page.at_path("metadata.resourceVersion").text();
    if (!tokens.insert(token).second) throw bad_reply(" repeats a page");
    request.query = {{"limit", kPageSize}, {"continue", token}};
  }
}

}  // namespace snug
