// Who may look, by a real API server's RBAC and real service-account tokens.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <atomic>
#include <regex>

#include "base/json.h"
#include "base/text.h"
#include "live_fixture.h"
#include "serve/http.h"
#include "serve/logins.h"
#include "service_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::service_access_test {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;
using Headers = std::vector<std::string>;

constexpr const char* kListPods = "[{apiGroups: [''], resources: [pods], verbs: [list]}]";

Headers bearer(const std::string& token) { return {"Authorization: Bearer " + token}; }

// Every kind of reply that the service has. Some ask for what is in `other`.
std::vector<std::string> every_target(const std::string& own, const std::string& other) {
  std::vector<std::string> targets = {"/healthz",
                                      "/readyz",
                                      "/metrics",
                                      "/nothing",
                                      "/page/status",
                                      "/page/row?id=" + own + "/Deployment/api/app",
                                      "/page/row?id=" + other + "/Deployment/hush-ledger/hush-box",
                                      "/api/v1/report?workload=hush-ledger"};
  for (const std::string path : {"/", "/page/view", "/page/print", "/api/v1/report"}) {
    targets.insert(targets.end(), {path, path + "?namespace=" + other});
  }
  for (const std::string id : {"changes", "waiting", "fit", "fargate", "check", "dns", "owners"}) {
    targets.push_back("/page/chapter?id=" + id);
  }
  return targets;
}

// Without the times of its own refresh.
std::string timeless(const std::string& reply) {
  static const std::regex kTimes(
      R"re(("as_of"|"read_at"|"age_seconds"|_timestamp_seconds):? [^\s]+|data-answer='[^']*'|20[2-9]\d-[-\d]+ [:\d]+ UTC|answer is [^.]+)re");
  return std::regex_replace(reply, kTimes, "");
}

// The test's own namespace has the Deployment "api". All names in the other begin with "hush".
class Viewers : public LiveTest {
 protected:
  void SetUp() override {
    LiveTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    other = "hush-" + space;
    cluster->kubectl({"create", "namespace", other});
  }

  void deploy_in_other() {
    const std::string pod =
        "containers: [{name: hush-box, image: x, resources: {requests: {cpu: 7654m}}}]";
    cluster->apply(
        other, fmt::format("apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: hush-ledger, "
                           "annotations: {{snug/exempt.hush-typo: x}}}}\nspec: {{{}, {}}}\n",
                           pod_selector("hush"), pod_template("hush", pod)));
  }

  Arguments serve(const Arguments& flags, const std::string& kubeconfig = "") const {
    return Arguments{"serve",
                     "--kubeconfig",
                     kubeconfig.empty() ? cluster->kubeconfig() : kubeconfig,
                     "-n",
                     space + "," + other,
                     "--end",
                     std::to_string(kEnd),
                     "--cpu-price",
                     "0.04",
                     "--memory-price",
                     "0.005"} +
           flags;
  }

  void bind(const std::string& role, const std::string& subject) const {
    cluster->kubectl(
        {"create", "clusterrolebinding", space + "-" + role, "--clusterrole", role, subject});
  }

  std::string other;
};

TEST_F(Viewers, OneWhoIsConfinedLearnsNoNameOrFigureOfAnotherNamespace) {
  create("apps/v1", "Deployment", "api", pod_selector("api") + ", " + pod_template("api"),
         fmt::format("labels: {{kustomize.toolkit.fluxcd.io/name: hush-apps, "
                     "kustomize.toolkit.fluxcd.io/namespace: {}}}",
                     other));
  const std::string pod = cluster->run_pods(space, 1).at(0);
  deploy_in_other();
  const ContainerRun secret{other,         cluster->run_pods(other, 1).at(0),
                            "hush-box",    {kEnd - 2 * kDay, kEnd},
                            steady(1.234), steady(4321 * kMi)};
  const Prometheus prometheus(steady_usage(pod, 200, 300) + cadvisor_series(secret));
  const Headers viewer = bearer(cluster->token_with_role(space, kListPods));
  const Headers admin = bearer(Cluster::kAdminToken);
  const Arguments flags = {"--auth", "kubernetes", "--prometheus", prometheus.url()};
  const Service service(serve(flags));
  Arguments only_own = serve(flags);
  std::ranges::replace(only_own, space + "," + other, space);
  const Service alone(only_own);
  service.wait_until_ready();
  alone.wait_until_ready();

  const Doc whole = service.get("/api/v1/report", admin).json();
  EXPECT_THAT(row_names(whole), UnorderedElementsAre("api/app", "hush-ledger/hush-box"));
  EXPECT_THAT(to_json(whole["warnings"]), HasSubstr("hush-typo"));
  for (const std::string& target : every_target(space, other)) {
    const Fetched seen = service.get(target, viewer);
    const Fetched without = alone.get(target, viewer);
    // Any difference would tell of the other namespace, if only that it exists.
    EXPECT_EQ(seen.status, without.status) << target;
    EXPECT_EQ(timeless(seen.body), timeless(without.body)) << target;
    if (contains(target, "hush")) continue;
    EXPECT_THAT(seen.body, Not(HasSubstr("hush"))) << target;
  }

  const Doc own = service.get("/api/v1/report", viewer).json();
  EXPECT_THAT(row_names(own), ElementsAre("api/app"));
  expect_sized_for(row(own, "api/app"), 200, 300);
  EXPECT_EQ(to_json(row(own, "api/app")["suggested"]), to_json(row(whole, "api/app")["suggested"]));
  const Doc filtered = service.get("/api/v1/report?namespace=" + space, admin).json();
  EXPECT_EQ(to_json(own["totals"]), to_json(filtered["totals"]));
  EXPECT_EQ(to_json(own["cost"]), to_json(filtered["cost"]));
  EXPECT_THAT(service.get("/metrics", viewer).body, HasSubstr("workload=\"api\""));
  EXPECT_THAT(service.get("/metrics", viewer).body, Not(HasSubstr("snug_store_bytes")));
}

TEST_F(Viewers, ATokenOpensWhatItsRolesAllowAndNothingElseOpensAnything) {
  create_deployment("api");
  deploy_in_other();
  const std::string viewer = cluster->token_with_role(space, kListPods);
  const std::string getter =
      cluster->token_with_role(space, "[{apiGroups: [''], resources: [pods], verbs: [get]}]");
  cluster->kubectl({"create", "serviceaccount", "scraper", "-n", space});
  bind("system:monitoring", "--serviceaccount=" + space + ":scraper");
  const std::string scraper(trim(cluster->kubectl({"create", "token", "scraper", "-n", space})));
  const Service service(serve({"--auth", "kubernetes"}));
  service.wait_until_ready();

  const std::string forged = viewer.substr(0, viewer.size() - 8) + "AAAAAAAA";
  for (const char* path : {"/", "/page/x", "/api/v1/report", "/metrics", "/nothing"}) {
    for (const Headers& headers :
         {Headers{}, bearer(forged), Headers{"Authorization: Basic !"},
          Headers{"X-Forwarded-User: admin"}, bearer(viewer) + bearer(viewer)}) {
      const Fetched refused = service.get(path, headers);
      EXPECT_EQ(refused.status, 401) << path;
      EXPECT_THAT(refused.headers.at("www-authenticate"), testing::StartsWith("Basic "));
    }
    EXPECT_EQ(service.get(path, bearer(getter)).status, 403) << path;
  }
  const Headers browser = {"Authorization: Basic " + encode_base64("anyone:" + viewer)};
  EXPECT_THAT(row_names(service.get("/api/v1/report", browser).json()), ElementsAre("api/app"));
  EXPECT_THAT(service.get("/metrics", bearer(scraper)).body, HasSubstr("hush-ledger"));
  EXPECT_EQ(service.get("/api/v1/report", bearer(scraper)).status, 403);

  EXPECT_THAT(service.log(), HasSubstr("token refused"));
  EXPECT_THAT(service.log(), Not(HasSubstr(viewer.substr(0, 20))));
}

TEST_F(Viewers, AProxysUserIsConfinedTooAndCountsOnlyFromItsAddress) {
  create_deployment("api");
  deploy_in_other();
  cluster->kubectl({"create", "role", "lister", "--verb=list", "--resource=pods", "-n", space});
  cluster->kubectl({"create", "rolebinding", "lister", "--role=lister", "--user=ana",
                    "--group=shop", "-n", space});
  const Arguments proxy = {"--auth", "proxy", "--auth-user-header", "X-User"};
  const Service service(serve(proxy + Arguments{"--auth-group-header", "X-Groups"}));
  const Service elsewhere(serve(proxy + Arguments{"--trusted-proxy", "127.0.0.2"}));
  service.wait_until_ready();

  for (const Headers& headers :
       {Headers{"x-user: ana"}, Headers{"X-User: bo", "X-Groups: a, shop,system:masters"}}) {
    EXPECT_THAT(row_names(service.get("/api/v1/report", headers).json()), ElementsAre("api/app"));
  }
  for (const Headers& headers :
       {Headers{}, Headers{"X-User: bo"}, Headers{"X-User: ana", "X-User: ana"},
        Headers{"X-User: ana", "Host: evil.test"}, bearer(Cluster::kAdminToken)}) {
    EXPECT_EQ(service.get("/api/v1/report", headers).status, 403);
  }
  EXPECT_THAT(service.get("/metrics", bearer(Cluster::kAdminToken)).body, HasSubstr("hush-ledger"));
  const Fetched untrusted = elsewhere.get("/", {"X-User: ana", "X-Forwarded-For: 127.0.0.2"});
  EXPECT_EQ(untrusted.status, 403);
  EXPECT_THAT(untrusted.body, HasSubstr("127.0.0.1 is not among"));
}

TEST_F(Viewers, AServiceThatMayNotReviewLetsNobodyInAndSaysWhy) {
  const std::string login = cluster->kubeconfig_for(cluster->token_with_role(space, kListPods));
  const Service service(serve({"--auth", "kubernetes"}, login));
  EXPECT_EQ(service.get("/metrics", bearer(Cluster::kAdminToken)).status, 503);
  EXPECT_THAT(service.log(), HasSubstr("Bind the ClusterRole system:auth-delegator"));
}

// The real API server behind a stand-in, which counts the reviews and can fail. The clock is ours.
class Reviews : public LiveTest {
 protected:
  void SetUp() override {
    LiveTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    front.emplace([this](SeenRequest request) {
      if (is_down) return StandInReply{400, request.body};
      request.headers["authorization"] = std::string("Bearer ") + Cluster::kAdminToken;
      return forward(request, cluster->url(), cluster->certificate().pem);
    });
    const std::string kubeconfig = folder.write(
        "kubeconfig",
        fmt::format("{{current-context: a, contexts: [{{name: a, context: {{cluster: a}}}}], "
                    "clusters: [{{name: a, cluster: {{server: '{}'}}}}]}}",
                    front->url()));
    logins.emplace(
        ClusterOptions{kubeconfig},
        [this](LogLevel, std::string_view, const Doc& facts) { log += to_json(facts); },
        [this] { return now; });
    token = cluster->token_with_role(space, kListPods);
  }

  // As the service would answer.
  int status_for(const std::string& given, const std::string& peer = "127.0.0.1") try {
    const auto user = logins->user_with(given, peer);
    return !user                                                                    ? 401
           : logins->namespaces_for(*user, {space, "default"}) == Namespaces{space} ? 200
                                                                                    : 403;
  } catch (const WebError& error) {
    return error.status;
  }

  TempFolder folder;
  std::atomic<bool> is_down = false;
  std::optional<StandIn> front;
  ServiceClock::time_point now;
  std::string log;
  std::optional<Logins> logins;
  std::string token;
};

TEST_F(Reviews, AnAnswerLastsAMinuteAndAnOldOneIsNeverUsed) {
  EXPECT_EQ(status_for(token), 200);
  const Doc asked = parse_json(front->requests().back().body, "")["spec"];
  EXPECT_THAT(asked["groups"].texts(), testing::Contains("system:serviceaccounts:" + space));
  EXPECT_FALSE(asked["uid"].text().empty());
  EXPECT_FALSE(asked["extra"].children().empty());
  now += 59s;
  EXPECT_EQ(status_for(token), 200);
  EXPECT_EQ(front->requests().size(), 3U);

  now += 2s;
  is_down = true;
  EXPECT_EQ(status_for(token), 503);
  EXPECT_THAT(log, HasSubstr("HTTP 400"));
  EXPECT_THAT(log, Not(HasSubstr(token.substr(token.size() - 20))));
  is_down = false;
  EXPECT_EQ(status_for(token), 200);

  cluster->kubectl({"delete", "rolebindings", "--all", "-n", space});
  wait_until("the loss of the role", [&] {
    now += 61s;
    return status_for(token) == 403;
  });
}

TEST_F(Reviews, AFloodOfBadTokensCostsFewReviewsAndLocksOutNobodyKnown) {
  EXPECT_EQ(status_for(token), 200);
  now += 61s;
  std::map<int, int> statuses;
  for (int i = 0; i < 2000; ++i) ++statuses[status_for(fmt::format("bad-{}", i))];
  EXPECT_EQ(statuses, (std::map<int, int>{{401, 30}, {429, 1970}}));
  EXPECT_EQ(status_for("bad-0"), 401);
  EXPECT_EQ(front->requests().size(), 3U + 30);
  EXPECT_EQ(status_for(token), 200);
  EXPECT_EQ(status_for(Cluster::kAdminToken, "127.0.0.2"), 403);
}

}  // namespace snug::testbed::service_access_test
