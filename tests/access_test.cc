// Logins, permissions and the ways to reach Prometheus.

#include <gmock/gmock.h>

#include "base/json.h"
#include "base/text.h"
#include "live_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::access_test {

using testing::HasSubstr;
using testing::Not;

// Passes what lies under `prefix` to a real Prometheus.
StandInReply forward_under(const std::string& prefix, SeenRequest request, const Prometheus& to) {
  if (!request.target.starts_with(prefix + "/")) return {404, "404 page not found", "text/plain"};
  request.target.erase(0, prefix.size());
  return forward(request, to.url());
}

class AccessTest : public LiveTest {
 protected:
  Arguments login_with_role(const std::string& rules) {
    return {"--kubeconfig", cluster->kubeconfig_for(cluster->token_with_role(space, rules), space)};
  }
};

TEST_F(AccessTest, ANamespaceRoleIsEnough) {
  const Arguments login = login_with_role("[{apiGroups: ['*'], resources: ['*'], verbs: [list]}]");
  const Prometheus prometheus(steady_usage(start_api(), 200, 300));
  expect_sized_for(row(advice_from(prometheus.url(), login), "api/app"), 200, 300);
}

TEST_F(AccessTest, ADeniedListIsNamedAndTheRestIsSized) {
  const Arguments login = login_with_role("[{apiGroups: [''], resources: ['*'], verbs: [list]}]");
  const Prometheus prometheus(steady_usage(start_api(), 200, 300));
  const SnugResult result = recommend(login + Arguments{"--prometheus", prometheus.url()});
  EXPECT_EQ(result.status, 3) << result.errors;
  EXPECT_THAT(to_json(result.json()["warnings"]), HasSubstr("deployments"));
  expect_sized_for(row(result.json(), "api/app"), 200, 300);
}

TEST_F(AccessTest, LimitRangesThatMayNotBeListedHoldTheCut) {
  const Arguments login = login_with_role(
      "[{apiGroups: [apps, batch, autoscaling], resources: ['*'], verbs: [list]}, {apiGroups: "
      "[''], "
      "resources: [pods, replicationcontrollers, events], verbs: [list]}]");
  const Prometheus prometheus(steady_usage(start_api(), 200, 300));
  const Doc api =
      row(recommend(login + Arguments{"--prometheus", prometheus.url(), "--allow-short-history"})
              .json(),
          "api/app");
  EXPECT_EQ(number_at(api, "suggested.cpu_request_millicores"), 2000);
  EXPECT_THAT(to_json(api["held"]), HasSubstr("changed pods would be refused"));
}

TEST_F(AccessTest, WithNoPermissionThereIsNoResult) {
  const Prometheus prometheus(steady_usage(start_api(), 200, 300));
  expect_refusal(recommend(login_with_role("[]") + Arguments{"--prometheus", prometheus.url()}),
                 {"pods", space});
}

TEST_F(AccessTest, AnExpiredLoginSaysSoAndKeepsTheTokenToItself) {
  const SnugResult result = recommend({"--kubeconfig", cluster->kubeconfig_for("expired-secret")});
  expect_refusal(result, {cluster->url(), "refused the login"});
  EXPECT_THAT(result.errors, Not(HasSubstr("expired-secret")));
}

TEST_F(AccessTest, AnUnreachableClusterIsNamed) {
  const std::string nowhere = "https://127.0.0.1:" + std::to_string(free_port());
  expect_refusal(recommend({"--kubeconfig", cluster->kubeconfig_for("token", space, nowhere)}),
                 {"cannot reach", nowhere});
}

TEST_F(AccessTest, TheClustersCredentialsNeverGoToAGivenUrl) {
  const Prometheus prometheus(steady_usage(start_api(), 200, 300));
  const StandIn front(
      [&](const SeenRequest& request) { return forward(request, prometheus.url()); });
  expect_sized_for(row(advice_from(front.url()), "api/app"), 200, 300);
  for (const SeenRequest& request : front.requests())
    EXPECT_EQ(request.header("Authorization"), "");
}

TEST_F(AccessTest, FindsTheApiHoweverTheUrlIsSpelt) {
  const Prometheus prometheus(steady_usage(start_api(), 200, 300));
  const StandIn mimir([&](const SeenRequest& request) {
    return forward_under("/prometheus", request, prometheus);
  });
  for (const std::string& url :
       {mimir.url(), mimir.url() + "/prometheus/", mimir.url() + "/prometheus/api/v1/query",
        mimir.url().substr(std::string("http://").size()),
        prometheus.url() + "/graph?g0.expr=up"}) {
    SCOPED_TRACE(url);
    expect_sized_for(row(recommend({"--prometheus", url}).json(), "api/app"), 200, 300);
  }
}

// Kubernetes allows no endpoint on loopback, so a stand-in in front of the real API server plays
// its service proxy.
TEST_F(AccessTest, FindsPrometheusInTheClusterAndUsesTheServiceProxy) {
  const Prometheus prometheus(steady_usage(start_api(), 200, 300));
  create("v1", "Service", "prometheus-operated",
         "selector: {app: prometheus}, ports: [{name: web, port: 9090}]",
         "labels: {operated-prometheus: 'true'}");
  const std::string service = "/api/v1/namespaces/" + space + "/services/";
  const StandIn front(
      [&](const SeenRequest& request) {
        const auto end = request.target.find("/proxy/");
        if (end == std::string::npos) {
          return forward(request, cluster->url(), cluster->certificate().pem);
        }
        const std::string prefix = request.target.substr(0, end) + "/proxy";
        if (request.header("Authorization") != std::string("Bearer ") + Cluster::kAdminToken) {
          return StandInReply{401};
        }
        const bool known = prefix.starts_with(service) && contains(prefix, "prometheus-operated:");
        return known ? forward_under(prefix, request, prometheus) : StandInReply{404};
      },
      StandInTls{cluster->certificate()});
  const SnugResult result = recommend(
      {"--kubeconfig", cluster->kubeconfig_for(Cluster::kAdminToken, space, front.url())});
  cluster->kubectl({"delete", "service", "prometheus-operated", "-n", space});
  EXPECT_EQ(result.status, 0) << result.errors;
  expect_sized_for(row(result.json(), "api/app"), 200, 300);
}

TEST_F(AccessTest, WithNoPrometheusInTheClusterItAsksForOne) {
  start_api();
  expect_refusal(recommend({}), {"--prometheus"});
}

}  // namespace snug::testbed::access_test
