#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sizing/advise.h"
#include "unit/scenario.h"

namespace snug::sizing_kill_steps_test {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

constexpr Timestamp kLastHour = kScenarioEnd - kHour;

Resources with_memory(Bytes memory) { return {{kCore, memory}, {std::nullopt, memory}}; }

std::string killed_at(Timestamp at, int exit_code = 137) {
  return fmt::format(
      "restartCount: 1, lastState: {{terminated: {{reason: OOMKilled, exitCode: {}, finishedAt: "
      "'{}'}}}}",
      exit_code, format_rfc3339(at));
}

std::string resized_at(Timestamp at) {
  return fmt::format("managedFields: [{{subresource: resize, time: '{}'}}]", format_rfc3339(at));
}

// A Deployment with one pod, which uses 100Mi.
class KillSteps : public testing::Test {
 protected:
  Advice advice() const {
    const auto spec = [](const Resources& resources) {
      return fmt::format("spec: {{containers: [{{name: main, resources: {}}}]}}",
                         yaml_of(resources));
    };
    ClusterState state = state_of(
        deployment_yaml(yaml_of(made_with)) +
        fmt::format("---\n{{kind: ReplicaSet, metadata: {{name: app-1, ownerReferences: [{{kind: "
                    "Deployment, name: app}}]}}, spec: {{template: {{{}}}}}}}\n",
                    spec(made_with)) +
        fmt::format("---\n{{kind: Pod, metadata: {{name: app-1-x2k4p, ownerReferences: [{{kind: "
                    "ReplicaSet, name: app-1}}], {}}}, {}, status: {{containerStatuses: [{{name: "
                    "main, {}}}]}}}}\n",
                    metadata, spec(resized_to.value_or(made_with)), status) +
        more_objects);
    give_history(state, "app", "main", history);
    return advise(state, settings).at(0);
  }

  Amount limit() const { return advice().suggested->limits.memory; }

  Resources made_with = with_memory(170 * kMi);
  std::optional<Resources> resized_to;
  std::string metadata;
  std::string status;
  std::string more_objects;
  Summary history = summary_of({{level(100), level(100)}});
  Settings settings;
};

TEST_F(KillSteps, AKillAtTodaysLimitRaisesRequestAndLimit) {
  status = killed_at(kLastHour);
  const Advice row = advice();
  EXPECT_GT(row.suggested->requests.memory, 170 * kMi);
  EXPECT_GT(row.suggested->limits.memory, 300 * kMi);
  EXPECT_EQ(row.basis, Basis::kOom);
  EXPECT_TRUE(row.is_being_hurt());
}

TEST_F(KillSteps, ResizingInPlaceToTheAdviceEndsTheRaises) {
  status = killed_at(kLastHour);
  for (const double mebibytes : {100, 168}) {
    for (const std::string& sign : {std::string(), resized_at(kLastHour + kMinute)}) {
      history = summary_of({{level(100), level(mebibytes)}});
      metadata = "";
      resized_to.reset();
      resized_to = advice().suggested;
      metadata = sign;
      const Advice again = advice();
      EXPECT_FALSE(again.changes()) << yaml_of(*again.suggested);
      EXPECT_FALSE(again.in_danger());
      EXPECT_THAT(again.evidence.kills, ElementsAre(Field(&Kill::limit, 170 * kMi)));
    }
  }
}

TEST_F(KillSteps, APodWithNoTemplateShowsItsResizeByItsGeneration) {
  const auto limit_of = [&](int generation) {
    ClusterState state = state_of(fmt::format(
        "{{kind: Pod, metadata: {{name: app, generation: {}}}, spec: {{containers: [{{name: main, "
        "resources: {}}}]}}, status: {{containerStatuses: [{{name: main, {}}}]}}}}",
        generation, yaml_of(with_memory(384 * kMi)), killed_at(kLastHour)));
    give_history(state, "app", "main", history);
    return advise(state, settings).at(0).suggested->limits.memory;
  };
  EXPECT_GT(limit_of(1), 600 * kMi);
  EXPECT_EQ(limit_of(2), 384 * kMi);
}

TEST_F(KillSteps, AKillAfterTheResizeOrWithNoneRaisesThePodsOwnLimit) {
  status = killed_at(kLastHour);
  resized_to = with_memory(400 * kMi);
  for (const std::string& sign : {resized_at(kLastHour - kDay), std::string("generation: 1")}) {
    metadata = sign;
    EXPECT_GT(limit(), 600 * kMi) << sign;
  }
}

TEST_F(KillSteps, AnOldKillDoesNotRaiseALimitThatWasRaisedSinceByAnyAmount) {
  made_with = with_memory(200 * kMi);
  history.kills = {{kLastHour, 170 * kMi, "app-0-x2k4p"}};
  EXPECT_EQ(limit(), 200 * kMi);
  EXPECT_GT(advice().suggested->requests.memory, 170 * kMi);
  EXPECT_THAT(labels_of(advice()), Contains("was OOM-killed"));

  made_with = with_memory(4 * kGi);
  settings.memory_limit = MemoryLimitRule::kHeadroom;
  EXPECT_GT(limit(), 340 * kMi) << "a cut stays well above what killed it";
  EXPECT_LT(limit(), kGi);
  history.days.clear();
  history.periods.clear();
  EXPECT_FALSE(advice().changes()) << "a kill alone carries no cut";
}

TEST_F(KillSteps, AKillFromBeforeTheHistoryDidNotMeetTheLimitFirstReported) {
  resized_to = with_memory(400 * kMi);
  history.kills = {
      {.at = kScenarioWindow.start, .limit = 400 * kMi, .pod = "app-1-x2k4p", .undated = true}};
  status = killed_at(kScenarioEnd - 30 * kDay);
  EXPECT_EQ(limit(), 400 * kMi);
  EXPECT_THAT(advice().evidence.kills, ElementsAre(Field(&Kill::at, kScenarioEnd - 30 * kDay)));
}

TEST_F(KillSteps, AKillAtAnUnknownLimitRaisesOnceIfUsageCameNearAndElseHolds) {
  for (const Bytes size : {170 * kMi, 4 * kGi, 64 * kGi}) {
    history = summary_of({{level(100), level(0.85 * size / kMi)}});
    history.kills = {{kLastHour, std::nullopt, "gone"}};
    made_with = with_memory(size);
    made_with = *advice().suggested;
    EXPECT_GT(made_with.limits.memory, size * 5 / 4);
    EXPECT_FALSE(advice().changes()) << size;

    made_with = with_memory(4 * size);
    EXPECT_EQ(advice().suggested->requests.memory, 4 * size);
    EXPECT_TRUE(advice().is_held(Resource::kMemory));
  }
}

TEST_F(KillSteps, NumbersThatLookLikeARaiseAreNoKill) {
  status = killed_at(kLastHour);
  made_with = with_memory(512 * kMi);
  made_with = *advice().suggested;
  status = "";
  EXPECT_LT(advice().suggested->requests.memory, 128 * kMi);
  EXPECT_EQ(limit(), made_with.limits.memory);
}

TEST_F(KillSteps, StatusAndHistoryTellOfOneKill) {
  status = killed_at(kLastHour);
  history.kills = {{kLastHour + 40, 170 * kMi, "app-1-x2k4p"}};
  EXPECT_THAT(advice().evidence.kills, SizeIs(1));
  history.kills = {{kLastHour - kDay, 170 * kMi, "app-1-x2k4p"}};
  EXPECT_THAT(advice().evidence.kills, SizeIs(2));
}

TEST_F(KillSteps, AKilledChildRaisesTheLimitToo) {
  history.kills = {{.at = kLastHour, .pod = "app-1-x2k4p", .of_child = true}};
  EXPECT_GT(limit(), 300 * kMi);
  EXPECT_THAT(advice().reasons[0].text, HasSubstr("A process in it was OOM-killed once"));
}

TEST_F(KillSteps, ACrashLoopIsADangerAndHoldsEveryCutUntilItIsOver) {
  made_with = with_memory(4 * kGi);
  settings.memory_limit = MemoryLimitRule::kHeadroom;
  const auto crashed = [](Timestamp at) {
    return fmt::format(
        "restartCount: 200, lastState: {{terminated: {{reason: Error, exitCode: "
        "137, finishedAt: '{}'}}}}",
        format_rfc3339(at));
  };
  for (const char* state : {"{waiting: {reason: CrashLoopBackOff}}", "{running: {}}"}) {
    status = crashed(kScenarioEnd - kMinute) + ", state: " + state;
    const Advice row = advice();
    EXPECT_FALSE(row.changes()) << state;
    EXPECT_TRUE(row.is_being_hurt());
    EXPECT_TRUE(row.evidence.kills.empty()) << "exit code 137 alone is no OOM kill";
    EXPECT_LT(row.provisional->requests.memory, kGi);
  }
  status = crashed(kScenarioEnd - 20 * kDay);
  EXPECT_LT(limit(), kGi);
}

TEST_F(KillSteps, AnEvictionForMemoryHoldsMemoryAlone) {
  made_with = with_memory(4 * kGi);
  const auto evict = [&](const std::string& pod, const std::string& message, Timestamp at) {
    more_objects = fmt::format(
        "---\n{{kind: Event, metadata: {{name: e}}, reason: Evicted, involvedObject: {{kind: Pod, "
        "name: {}}}, message: '{}', lastTimestamp: '{}'}}\n",
        pod, message, format_rfc3339(at));
    return advice();
  };
  const char* low = "The node was low on resource: memory. Threshold quantity: 100Mi.";
  const Advice row = evict("app-1-zzzzz", low, kLastHour);
  EXPECT_EQ(row.suggested->requests.memory, 4 * kGi);
  EXPECT_LT(row.suggested->requests.cpu, kCore);
  EXPECT_TRUE(row.is_being_hurt());

  const Advice disk = evict("app-1-zzzzz", "The node was low on resource: inodes.", kLastHour);
  EXPECT_LT(disk.suggested->requests.memory, kGi);
  EXPECT_THAT(labels_of(disk), Contains("evicted"));
  for (const Advice& other : {evict("app-1-zzzzz", low, kScenarioEnd - 30 * kDay),
                              evict("app-gateway-1-zzzzz", low, kLastHour),
                              evict("app-1-zzzzz", "Evicted pod: Underutilized", kLastHour)}) {
    EXPECT_THAT(labels_of(other), Not(Contains("evicted")));
  }
}

}  // namespace snug::sizing_kill_steps_test
