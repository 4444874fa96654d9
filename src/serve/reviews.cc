#include "serve/reviews.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "cluster/api/api_server.h"
#include "cluster/login/kubeconfig.h"

namespace snug {

Reviewer::Reviewer(ClusterOptions options) : options_(std::move(options)) {
  // The user may switch to another context while this runs.
  const std::string context = Cluster(options_).context();
  if (context != kInClusterContext) options_.context = context;
}

std::optional<Doc> Reviewer::user_with(const std::string& token) {
  const Doc status = status_of("authentication", "TokenReview", Doc::map({{"token", token}}));
  const Doc& user = status["user"];
  if (!status["authenticated"].is_true() || user["username"].text().empty()) return std::nullopt;
  return user;
}

bool Reviewer::may_list_pods(const Doc& user, const std::string& ns) {
  return allows(
      user, "resourceAttributes",
      Doc::map({{"verb", "list"}, {"version", "v1"}, {"resource", "pods"}, {"namespace", ns}}));
}

bool Reviewer::may_get(const Doc& user, const std::string& path) {
  return allows(user, "nonResourceAttributes", Doc::map({{"verb", "get"}, {"path", path}}));
}

bool Reviewer::allows(const Doc& user, const char* key, Doc attributes) {
  Doc spec = Doc::map({{"user", user["username"]}, {key, std::move(attributes)}});
  for (const char* part : {"uid", "groups", "extra"}) {
    if (!user[part].is_null()) spec.set(part, user[part]);
  }
  return status_of("authorization", "SubjectAccessReview", std::move(spec))["allowed"].is_true();
}

Doc Reviewer::status_of(const std::string& group, const std::string& kind, Doc spec) {
  const std::string version = group + ".k8s.io/v1";
  const Doc review = Doc::map({{"apiVersion", version}, {"kind", kind}, {"spec", std::move(spec)}});
  const std::shared_ptr<HttpClient> http = client();
  try {
    const std::string reply =
        http->fetch_json({.path = fmt::format("/apis/{}/{}s", version, lower(kind)),
                          .headers = {"Content-Type: application/json", "Accept: application/json"},
                          .body = compact(review)});
    return parse_json(reply, "the reply from " + http->describe())["status"];
  } catch (const Error& error) {
    // A client that has given up on its server, or on its login, stays so.
    const std::lock_guard lock(mutex_);
    if (client_ == http) client_.reset();
    const auto* refused = dynamic_cast<const HttpError*>(&error);
    if (refused == nullptr || refused->status() == 0) throw;
    // The server's own words are left out, because a proxy may echo the request.
    throw Error(
        fmt::format("{} answered a {} with HTTP {}", http->describe(), kind, refused->status()),
        refused->status() == 403 ? "Bind the ClusterRole system:auth-delegator to snug's login"
                                 : "Check the server's health, and snug's own login");
  }
}

std::shared_ptr<HttpClient> Reviewer::client() {
  const std::lock_guard lock(mutex_);
  if (!client_) client_ = std::make_shared<HttpClient>(Cluster(options_).server().endpoint());
  return client_;
}

}  // namespace snug
