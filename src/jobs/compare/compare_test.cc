#include "compare/compare.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "base/text.h"
#include "support/error_of.h"
#include "unit/scenario.h"

namespace snug::compare_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Timestamp kAfter = kScenarioEnd;
constexpr Timestamp kBefore = kAfter - 2 * kHour;
constexpr Timestamp kLongAgo = kAfter - 30 * kDay;
constexpr Timestamp kLater = kAfter + 30 * kDay;  // Objects that are newer than all history.

// One pod of the Deployment "app", and its nodes, at one time.
struct State {
  Timestamp at = kAfter;
  std::string version = "v1";
  Timestamp created = kLongAgo;
  std::string limits = "{memory: 1Gi}";
  std::string status = "{}";
  std::string node = "node-0";
  int nodes = 2;
  std::vector<PodRun> runs;  // As they lie before kAfter; the history is cut at `at`.
  std::vector<Kill> kills;
  Amount high_water;
  std::string more_objects;
};

ClusterState state_at(const State& side) {
  std::string yaml = fmt::format(
      "{{kind: Pod, metadata: {{name: app-{0}-a, creationTimestamp: '{1}', labels: "
      "{{pod-template-hash: {0}}}, ownerReferences: [{{kind: ReplicaSet, name: app-{0}}}]}}, spec: "
      "{{nodeName: '{2}', containers: [{{name: main, resources: {{requests: {3}, limits: "
      "{3}}}}}]}}, status: "
      "{4}}}\n",
      side.version, format_rfc3339(side.created), side.node, side.limits, side.status);
  for (int i = 0; i < side.nodes; ++i) {
    yaml += fmt::format(
        "---\n{{kind: Node, metadata: {{name: node-{}}}, status: {{capacity: "
        "{{cpu: 2, memory: 4Gi}}}}}}\n",
        i);
  }
  ClusterState state = state_of(yaml + side.more_objects);
  state.read_at = state.history.window.end = side.at;
  Fold fold(state.history.window);
  std::uint64_t pods = 0;
  for (PodRun run : side.runs) {
    const Seconds cut = std::max<Seconds>(kAfter - side.at - run.ended_ago, 0);
    run.length -= cut;
    run.ended_ago += cut;
    if (run.length > 0) fold.add(PodId{pods++}, usage_of(run));
  }
  Summary summary = fold.finish();
  summary.kills = side.kills;
  summary.marks.high_water = side.high_water;
  give_history(state, "app", "main", summary);
  return state;
}

std::string killed(int restarts, std::optional<Timestamp> at) {
  return fmt::format(
      "{{containerStatuses: [{{name: main, restartCount: {}, lastState: "
      "{{terminated: {{reason: OOMKilled, finishedAt: '{}'}}}}}}]}}",
      restarts, at ? format_rfc3339(*at) : "");
}

class CompareTest : public testing::Test {
 protected:
  // Three days of the old pod, and then the new one.
  void roll_out(Seconds ago, PodRun old_pod, PodRun new_pod) {
    old_pod.length = 3 * kDay - ago;
    old_pod.ended_ago = new_pod.length = ago;
    before.runs = after.runs = {old_pod, new_pod};
    after.version = "v2";
    after.created = kAfter - ago;
  }

  std::vector<std::string> findings() {
    result = compare(state_at(before), state_at(after));
    std::vector<std::string> found;
    for (const Finding& one : result.findings) {
      found.push_back(fmt::format("{} {}", name_of(one.severity), one.rule));
    }
    return found;
  }

  int new_kills() {
    findings();
    return result.workloads.at(0).containers.at(0).oom_kills;
  }

  State before{.at = kBefore, .runs = {{.length = 3 * kDay}}};
  State after{.runs = before.runs};
  Rollout result;
};

TEST_F(CompareTest, AHarmlessRolloutHasNoFindings) {
  roll_out(kHour, {level(1000)}, {level(1050)});
  after.limits = "{memory: 512Mi}";
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_EQ(result.verdict, Verdict::kNoRegression);
  EXPECT_EQ(result.pools.at(0).requested.memory.after, 512 * kMi);
}

TEST_F(CompareTest, OnlyHistorySinceTheNewPodsCounts) {
  for (const bool objects_know : {true, false}) {
    roll_out(32 * kMinute, {level(1000)}, {[](int minute) { return minute < 4 ? 1900 : 1400; }});
    if (!objects_know) after.created = kLater;
    EXPECT_THAT(findings(), ElementsAre("error rollout-node-usage"));
    EXPECT_EQ(result.workloads.at(0).since, kAfter - 32 * kMinute);
    EXPECT_NEAR(*result.pools.at(0).used.cpu.after, 1400, 1);
    EXPECT_THAT(result.findings.at(0).message, HasSubstr("from 25% to 35%"));
  }
}

TEST_F(CompareTest, TheSameUsageOnFewerNodesIsHigherNodeUsage) {
  before.runs = after.runs = {{level(1000)}};
  after.nodes = 1;
  EXPECT_THAT(findings(), ElementsAre("error rollout-node-usage", "info rollout-node-count"));
}

TEST_F(CompareTest, ADailyWaveIsNoRegression) {
  const Shape wave = [](int minute) {
    return 1000 + 900 * std::sin(2 * std::numbers::pi * minute / kMinutesPerDay);
  };
  before.runs = after.runs = {{wave}};
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_TRUE(result.workloads.at(0).same_hours);
  before.runs = after.runs = {
      {[&](int minute) { return wave(minute) * (minute < 7 * 1440 - 120 ? 1 : 1.4); }}};
  EXPECT_THAT(findings(), ElementsAre("error rollout-node-usage"));
}

TEST_F(CompareTest, AWeekdayAfterAWeekendIsNoError) {
  const Shape week = [](int minute) { return has(std::array{4, 5}, minute / 1440) ? 100 : 1000; };
  before.runs = after.runs = {{week}};
  EXPECT_THAT(findings(), ElementsAre("warning rollout-node-usage"));
}

TEST_F(CompareTest, TooLittleHistoryIsSaidAndIsNotZero) {
  roll_out(12 * kMinute, {level(1000)}, {level(1900)});
  EXPECT_THAT(findings(), testing::Each("warning rollout-unjudged"));
  EXPECT_EQ(result.verdict, Verdict::kUndecided);
  EXPECT_THAT(result.findings.at(0).message, HasSubstr("5 minutes of the 15 minutes"));
  EXPECT_FALSE(result.pools.at(0).used.cpu.after);

  after = {.runs = {{.ended_ago = 2 * kHour}}};  // Scraping stopped, and nothing was rolled out.
  EXPECT_THAT(findings(), ElementsAre("warning rollout-unjudged"));
}

TEST_F(CompareTest, AKillInANewPodCountsWhateverItsTime) {
  roll_out(kHour, {}, {});
  for (const auto at : {std::optional(kLongAgo), {kAfter - kMinute}, {kLater}, {}}) {
    after.status = killed(1, at);
    EXPECT_THAT(findings(), ElementsAre("error rollout-oom-kills"));
  }
  after.kills = {{kAfter - 30 * kMinute, kGi, "app-v2-a"}, {kAfter - kMinute, kGi, "app-v2-a"}};
  EXPECT_EQ(new_kills(), 2) << "the status repeats one of them";
}

TEST_F(CompareTest, KillsAndRestartsThatWereKnownAreNotNew) {
  for (const auto at : {std::optional(kBefore - 10), {kLater}, {}}) {
    before.status = after.status = killed(4, at);
    EXPECT_THAT(findings(), IsEmpty());
  }
  after.status = killed(5, {});
  EXPECT_EQ(new_kills(), 1);

  before.status = after.status = killed(4, kBefore - 10);
  after.kills = {{kBefore - kDay, kGi, "app-v0-a"}, {kBefore + 50, kGi, "app-v1-a"}};
  EXPECT_EQ(new_kills(), 0) << "the next scrape reported the same kill";
  after.kills.push_back({kBefore + 5 * kMinute, kGi, "app-v1-a"});
  EXPECT_EQ(new_kills(), 1);
}

TEST_F(CompareTest, AnOldPodsKillIsNotBlamedOnTheRollout) {
  roll_out(kHour, {}, {});
  after.kills = {{kAfter - 90 * kMinute, kGi, "app-v1-a"}};
  EXPECT_EQ(new_kills(), 0);
  after.limits = "{memory: 2Gi}";
  after.kills = {{kAfter - 59 * kMinute, kGi, "app-v1-a"}};
  EXPECT_EQ(new_kills(), 0);
}

TEST_F(CompareTest, AKilledChildIsARegressionAndExplainsNoRestart) {
  roll_out(kHour, {}, {});
  after.kills = {{.at = kAfter - kMinute, .limit = kGi, .pod = "app-v2-a", .of_child = true}};
  EXPECT_THAT(findings(), ElementsAre("error rollout-oom-kills"));
  after.status = "{containerStatuses: [{name: main, restartCount: 1}]}";
  EXPECT_THAT(findings(), ElementsAre("error rollout-oom-kills", "warning rollout-restarts"));
}

TEST_F(CompareTest, MemoryAtTheLimitMayHideAKilledChild) {
  roll_out(kHour, {}, {});
  after.high_water = 900 * kMi;
  EXPECT_THAT(findings(), IsEmpty());
  after.high_water = kGi - 8 * kKi;
  EXPECT_THAT(findings(), ElementsAre("warning rollout-unjudged"));
}

TEST_F(CompareTest, AKillThatAResizeInPlaceAnsweredIsNotNew) {
  after.limits = "{memory: 2Gi}";
  after.kills = {{kAfter - kHour, kGi, "app-v1-a"}};
  EXPECT_EQ(new_kills(), 0);
  after.kills.push_back({kAfter - kMinute, 2 * kGi, "app-v1-a"});
  EXPECT_EQ(new_kills(), 1);
}

TEST_F(CompareTest, ANewEvictionForMemoryIsARegression) {
  const auto event = [](const char* pod, const char* resource, Timestamp at) {
    return fmt::format(
        "---\n{{kind: Event, metadata: {{name: e}}, reason: Evicted, involvedObject: {{kind: Pod, "
        "name: {}}}, message: 'The node was low on resource: {}.', lastTimestamp: '{}'}}\n",
        pod, resource, format_rfc3339(at));
  };
  before.more_objects = after.more_objects = event("app-v1-a", "memory", kBefore - kMinute);
  EXPECT_THAT(findings(), IsEmpty());
  roll_out(kHour, {}, {});
  after.more_objects = event("app-v2-a", "memory", kAfter - kMinute);
  EXPECT_THAT(findings(), ElementsAre("error rollout-evictions"));
  after.more_objects = event("app-v2-a", "ephemeral-storage", kAfter - kMinute);
  EXPECT_THAT(findings(), ElementsAre("warning rollout-evictions"));
}

TEST_F(CompareTest, RestartsAreAnErrorOnceANewPodLoops) {
  roll_out(kHour, {}, {});
  after.status = "{containerStatuses: [{name: main, restartCount: 1}]}";
  EXPECT_THAT(findings(), ElementsAre("warning rollout-restarts"));
  after.status = "{containerStatuses: [{name: main, restartCount: 3}]}";
  EXPECT_THAT(findings(), ElementsAre("error rollout-restarts"));
}

TEST_F(CompareTest, ThrottlingIsJudgedByItsRise) {
  before.limits = after.limits = "{cpu: 200m}";
  roll_out(kHour, {.throttled = 0.3}, {.throttled = 0.32});
  EXPECT_THAT(findings(), IsEmpty());
  roll_out(kHour, {.throttled = 0.01}, {.throttled = 0.12});
  EXPECT_THAT(findings(), ElementsAre("warning rollout-throttling"));
  before.limits = "{}";
  roll_out(kHour, {}, {.throttled = 0.4});
  EXPECT_THAT(findings(), ElementsAre("error rollout-throttling"));
}

TEST_F(CompareTest, ANewPodWithNoNodeIsAnError) {
  roll_out(kHour, {}, {});
  after.node = "";
  after.status = "{phase: Pending}";
  EXPECT_THAT(findings(), ElementsAre("error rollout-pending"));
}

TEST_F(CompareTest, MoreReplicasUnderAnAutoscalerAreNamed) {
  roll_out(kHour, {level(100), level(20)}, {level(50), level(20)});
  after.runs.push_back(after.runs.back());
  after.more_objects =
      "---\n{kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {scaleTargetRef: {name: "
      "app}}}";
  EXPECT_THAT(findings(), ElementsAre("warning rollout-replicas"));
}

TEST_F(CompareTest, RefusesTheWrongOrder) {
  std::swap(before, after);
  EXPECT_THAT(error_of([&] { findings(); }), HasSubstr("Name the earlier snapshot first"));
}

}  // namespace snug::compare_test
