// `fix` on a real node, where a wrong number has the kernel kill a process.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/os/clock.h"
#include "base/os/files.h"
#include "base/text.h"
#include "result_fixture.h"
#include "support/prometheus.h"
#include "support/real_node.h"

namespace snug::testbed::kubelet_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

struct Load {
  const char* name;
  const char* habit;  // As in support/node/load.cc, which holds 10 MiB more.
  int mebibytes;
  int limit;
  bool dies = false;
};

constexpr Load kLoads[] = {
    {"steady", "steady", 30, 256},    {"spiking", "spike", 70, 128},
    {"forking", "fork", 70, 128},     {"caching", "cache", 50, 64},
    {"dying", "spike", 70, 64, true}, {"losing-children", "fork", 70, 64, true},
};

constexpr int kTimeoutSeconds = 300;
constexpr int kLaps = 5;

std::string deployment(const Load& load) {
  return fmt::format(R"(---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {0}, namespace: default}}
spec:
  strategy: {{type: Recreate}}
  selector: {{matchLabels: {{app: {0}}}}}
  template:
    metadata: {{labels: {{app: {0}}}}}
    spec:
      hostNetwork: true
      automountServiceAccountToken: false
      volumes: [{{name: data, emptyDir: {{}}}}]
      containers:
      - name: app
        image: {1}
        args: [{2}, "{3}"]
        volumeMounts: [{{name: data, mountPath: /data}}]
        resources:
          requests:
            cpu: 100m
            memory: {4}Mi
          limits:
            memory: {4}Mi
)",
                     load.name, RealNode::kImage, load.habit, load.mebibytes, load.limit);
}

class KubeletTest : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_REAL_NODE();
    node.emplace();
  }

  std::string kubectl(const Arguments& arguments) { return node->cluster().kubectl(arguments); }

  void roll_out() {
    kubectl({"apply", "-f", manifests});
    wait_for_rollout();
  }

  // Until every pod is of the newest version, running or not.
  void wait_for_rollout() {
    wait_until(
        "the rollout",
        [&] {
          const Doc all = node->cluster().get({"deployments"});
          return std::ranges::all_of(all["items"], [](const Doc& one) {
            const Doc& status = one["status"];
            return status["observedGeneration"].text() == one["metadata"]["generation"].text() &&
                   status["replicas"].integer() == 1 && status["updatedReplicas"].integer() == 1;
          });
        },
        kTimeoutSeconds);
  }

  Doc status_of(const std::string& name) {
    const Doc pods = node->cluster().get({"pods", "-l", "app=" + name});
    for (const Doc& pod : pods["items"]) {
      for (const Doc& status : pod.at_path("status.containerStatuses")) return status;
    }
    return {};
  }

  static bool has_ended(const Doc& status) {
    return !status.at_path("lastState.terminated").is_null() ||
           !status.at_path("state.terminated").is_null();
  }

  // Its log once it has run some laps, or "killed" if the container was.
  std::string outcome_of(const std::string& name) {
    std::string log;
    wait_until(
        "the laps of " + name,
        [&] {
          const Doc status = status_of(name);
          if (has_ended(status)) {
            log = "killed";
            return true;
          }
          if (status.at_path("state.running").is_null()) return false;
          log = kubectl({"logs", "--ignore-errors", "deployment/" + name});
          return std::ranges::count(log, '\n') >= kLaps;
        },
        kTimeoutSeconds);
    return log;
  }

  // Waits for enough scrapes of every container that lives, from now on.
  Window watch() {
    const Timestamp start = now();
    const auto is_seen = [&](const Load& load) {
      if (load.name == std::string("dying")) return true;
      const History series = node->scraped(fmt::format(
          "container_memory_working_set_bytes{{container='app',pod=~'{}-.*'}}", load.name));
      return std::ranges::any_of(series, [&](const Series& one) {
        return std::ranges::count_if(one.samples, [&](const Sample& sample) {
                 return sample.time_ms > start * 1000;
               }) >= 4;
      });
    };
    wait_until(
        "scrapes", [&] { return std::ranges::all_of(kLoads, is_seen); }, kTimeoutSeconds);
    return {start, now()};
  }

  SnugResult snug(const Arguments& command, const std::string& prometheus) {
    return run_snug(command + Arguments{"--kubeconfig", node->cluster().kubeconfig(),
                                        "--prometheus", prometheus, "-ojson"});
  }

  std::optional<RealNode> node;
  TempFolder folder;
  std::string manifests = folder.path("loads.yaml");
};

TEST_F(KubeletTest, FixKillsNothingAndEndsTheKills) {
  std::string yaml;
  for (const Load& load : kLoads) yaml += deployment(load);
  folder.write("loads.yaml", yaml);
  roll_out();
  for (const Load& load : kLoads) {
    ASSERT_EQ(contains(outcome_of(load.name), "killed"), load.dies) << load.name;
  }
  wait_until(
      "the reason of the kill",
      [&] {
        return status_of("dying").at_path("lastState.terminated.reason").text() == "OOMKilled";
      },
      kTimeoutSeconds);

  const Window watched = watch();
  const History scrapes = node->scraped(
      "{namespace='default',__name__=~'container_(cpu_usage_seconds_total|oom_events_total|"
      "spec_memory_limit_bytes|memory_(.*_bytes|rss|cache))'}");
  const Prometheus week(replayed(scrapes, watched, {watched.end - 8 * kDay, watched.end}));

  // Even on request, a limit stays above a spike that the samples may not show.
  const Doc tight = snug({"recommend", "--memory-limit", "headroom"}, week.url()).json();
  EXPECT_LT(number_at(row(tight, "steady/app"), "suggested.memory_limit_bytes"), 200 * kMi);
  for (const char* name : {"spiking/app", "forking/app"}) {
    EXPECT_GT(number_at(row(tight, name), "suggested.memory_limit_bytes"), 85 * kMi) << name;
  }

  const SnugResult fixed = snug({"fix", "-f", manifests, "--write"}, week.url());
  ASSERT_EQ(fixed.status, 0) << fixed.errors << fixed.output;
  roll_out();
  for (const Load& load : kLoads) {
    EXPECT_THAT(outcome_of(load.name), Not(HasSubstr("killed"))) << read_file(manifests);
  }

  const Doc after = snug({"recommend"}, week.url()).json();
  EXPECT_LT(number_at(row(after, "steady/app"), "current.memory_request_bytes"), 64 * kMi);
  for (const Load& load : kLoads) {
    const Doc own = row(after, std::string(load.name) + "/app");
    const double limit = number_at(own, "current.memory_limit_bytes");
    // On a busy machine the pod's series can catch a spike that the container's missed. snug cannot
    // tell that from a volume in memory, and makes room for both.
    const bool pod_holds_more = contains(compact(own["reasons"]), "Its pod holds") &&
                                is_one_of(load.habit, {"spike", "fork"});
    EXPECT_TRUE(load.dies        ? limit > load.limit * kMi
                : pod_holds_more ? limit >= load.limit * kMi
                                 : limit == load.limit * kMi)
        << load.name << " has " << limit / kMi << "Mi";
    // One that died before any scrape has no history, and its new pod has no kill.
    if (load.dies && own["suggested"].is_null()) continue;
    EXPECT_EQ(number_at(own, "suggested.memory_limit_bytes"), limit) << load.name;
  }

  // A cut by hand kills only a child, which the pod's status does not show.
  const std::string before = folder.path("before.snug");
  ASSERT_EQ(snug({"snapshot", "--out", before}, week.url()).status, 0);
  kubectl(
      {"set", "resources", "deployment/forking", "--requests=memory=48Mi", "--limits=memory=48Mi"});
  wait_for_rollout();
  ASSERT_THAT(outcome_of("forking"), HasSubstr("killed"));
  ASSERT_FALSE(has_ended(status_of("forking")));
  const Doc compared = snug({"compare", before}, node->prometheus_url()).json();
  std::vector<std::string> doubted;
  for (const Doc& finding : compared["findings"]) {
    if (contains(finding["message"].text(), "OOM kill"))
      doubted.push_back(finding["workload"].text());
  }
  EXPECT_THAT(doubted, ElementsAre("forking")) << to_json(compared["findings"]);
}

}  // namespace snug::testbed::kubelet_test
