#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json.h"
#include "support/cluster.h"
#include "support/prometheus.h"

namespace snug::testbed::testbed_test {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Testbed, PrometheusKeepsRatesAndStaleMarkers) {
  SKIP_WITHOUT("prometheus");
  constexpr Timestamp kEnd = 1'700'000'000;
  const Prometheus prometheus(cadvisor_series(
      {"a", "b", "c", {kEnd - kDay, kEnd}, steady(0.25), steady(kMi), kMinute, true}));
  const auto value_at = [&](const std::string& query, Timestamp time) {
    const HttpRequest request{"/api/v1/query", {{"query", query}, {"time", std::to_string(time)}}};
    const Doc reply = parse_json(download(prometheus.url(), request), "the reply");
    const auto& found = reply.at_path("data.result").children();
    return found.empty() ? "nothing" : found[0]["value"].texts().at(1);
  };
  EXPECT_EQ(value_at("irate(container_cpu_usage_seconds_total[5m])", kEnd - kHour), "0.25");
  EXPECT_EQ(value_at("container_memory_working_set_bytes", kEnd + 59), "1048576");
  EXPECT_EQ(value_at("container_memory_working_set_bytes", kEnd + 60), "nothing");
}

TEST(Testbed, ClusterSchedulesPodsAndEnforcesRoles) {
  SKIP_WITHOUT_CLUSTER();
  Cluster& cluster = Cluster::shared();
  cluster.add_nodes({{"system-1", {{"agentpool", "system"}}}});
  const std::string space = cluster.new_namespace();
  cluster.kubectl({"run", "web", "--image=example.test/app:1", "-n", space});
  EXPECT_THAT(cluster.run_pods(space, 1), ElementsAre("web"));
  EXPECT_EQ(cluster.get({"pod/web", "-n", space}).at_path("status.phase").text(), "Running");
  cluster.patch_pod_status(space, "web", "phase: Failed");
  EXPECT_EQ(cluster.get({"pod/web", "-n", space}).at_path("status.phase").text(), "Failed");

  const std::string confined = cluster.kubeconfig_for(
      cluster.token_with_role(space, "[{apiGroups: [''], resources: [pods], verbs: [list]}]"),
      space);
  EXPECT_THAT(output_of({"kubectl", "--kubeconfig", confined, "get", "pods"}), HasSubstr("web"));
  EXPECT_FALSE(succeeds({"kubectl", "--kubeconfig", confined, "get", "pods", "-A"}));
}

}  // namespace snug::testbed::testbed_test
