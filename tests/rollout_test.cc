// Real rollouts. The history ends in the past, and the objects were all made just now.

#include <gmock/gmock.h>

#include "base/text.h"
#include "live_fixture.h"

namespace snug::testbed::rollout_test {

using testing::ElementsAre;

constexpr Timestamp kChange = kEnd - kHour;

class RolloutTest : public LiveTest {
 protected:
  // Saves the state before, and rolls out a lower memory limit under which the pod uses this much.
  void roll_out(double millicores) {
    create_deployment("api", 1, limited_to("1Gi"));
    const std::string old_pod = cluster->run_pods(space, 1).at(0);
    prometheus.emplace(steady_usage(old_pod, 400, 300, {kEnd - 2 * kDay, kChange}));
    ASSERT_EQ(live({"snapshot", "-n", space, "--out", before}, kChange - 10 * kMinute).status, 0);

    create_deployment("api", 1, limited_to("400Mi"));
    cluster->run_pods(space, 2);
    cluster->finish_deleting(space, old_pod);
    new_pod = cluster->wait_for_pods(space, 1).at(0);
    prometheus->load(steady_usage(new_pod, millicores, 300, {kChange, kEnd}));
  }

  static std::string limited_to(const std::string& memory) {
    return "nodeSelector: {agentpool: user}, containers: [{name: app, image: app, resources: "
           "{limits: {memory: " +
           memory + "}}}]";
  }

  SnugResult live(const Arguments& command, Timestamp end = kEnd) const {
    return run_snug(command + Arguments{"--kubeconfig", cluster->kubeconfig(), "--prometheus",
                                        prometheus->url(), "--end", std::to_string(end), "-ojson"});
  }

  // The rules that fire, after checking that a second snapshot gives what the live cluster does.
  std::vector<std::string> compare(int status) const {
    const SnugResult result = live({"compare", before});
    EXPECT_EQ(result.status, status) << result.errors << result.output;
    const std::string after = folder.path("after.snug");
    EXPECT_EQ(live({"snapshot", "-n", space, "--out", after}).status, 0);
    const SnugResult stored = run_snug({"compare", before, after, "-ojson"});
    EXPECT_EQ(stored.status, status);
    EXPECT_EQ(stored.output, result.output);
    expect_refusal(run_snug({"compare", after, before}), {"earlier snapshot first"});

    std::vector<std::string> rules;
    for (const Doc document = result.json(); const Doc& finding : document["findings"]) {
      rules.push_back(finding["rule"].text());
    }
    return rules;
  }

  TempFolder folder;
  std::string before = folder.path("before.snug");
  std::optional<Prometheus> prometheus;
  std::string new_pod;
};

TEST_F(RolloutTest, AHarmlessOnePassesOnceThereIsHistory) {
  roll_out(410);
  EXPECT_THAT(compare(0), testing::IsEmpty());

  const SnugResult early = live({"compare", before}, kChange);
  EXPECT_EQ(early.status, 0);
  EXPECT_EQ(early.json().at_path("rollout.verdict").text(), "undecided");
  EXPECT_EQ(live({"compare", before, "--fail-on", "warning"}, kChange).status, 1);
}

TEST_F(RolloutTest, OomKillsFailIt) {
  roll_out(400);
  cluster->patch_pod_status(space, new_pod, R"({containerStatuses: [{name: app, image: app,
      imageID: app, ready: true, restartCount: 1,
      lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]})");
  EXPECT_THAT(compare(1), ElementsAre("rollout-oom-kills"));
  EXPECT_EQ(live({"compare", before, "--fail-on", "never"}).status, 0);
}

TEST_F(RolloutTest, HigherNodeUsageFailsIt) {
  roll_out(900);
  EXPECT_THAT(compare(1), ElementsAre("rollout-node-usage"));
}

}  // namespace snug::testbed::rollout_test
