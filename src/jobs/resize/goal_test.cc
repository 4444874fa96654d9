#include "resize/goal.h"

#include <gmock/gmock.h>

#include <random>

#include "sizing/advise.h"
#include "unit/scenario.h"

namespace snug::resize_goal_test {

using testing::HasSubstr;

constexpr const char* kLarge = "{requests: {cpu: 2, memory: 4Gi}, limits: {memory: 4Gi}}";

ClusterState state_with(const PodRun& run, const std::string& yaml = deployment_yaml(kLarge)) {
  ClusterState state = state_of(yaml);
  give_history(state, "app", "main", summary_of({run}));
  return state;
}

ContainerGoal followed_in(const ClusterState& state, bool is_look = true,
                          const PodSizes& sizes = {}) {
  return following_goal(state, state.all_workloads().at(0), {}, {.sizes = sizes}, is_look)
      .containers.at("main");
}

TEST(Goal, TheLoopLowersARequestAfterTwoDaysAndOnlyAtALook) {
  const ClusterState state = state_with({.length = 2 * kDay});
  const Resources size = followed_in(state).size;
  EXPECT_EQ(size, (Resources{{111, 197 * kMi}, {std::nullopt, 4 * kGi}}));
  EXPECT_EQ(followed_in(state, /*is_look=*/false).size.requests.memory, 4 * kGi);

  const ContainerGoal early = followed_in(state_with({.length = kDay}));
  EXPECT_EQ(early.size.requests.memory, 4 * kGi);
  EXPECT_THAT(early.not_lowered.memory, HasSubstr("after two days"));
  const ContainerGoal stale = followed_in(state_with({.ended_ago = kHour}));
  EXPECT_EQ(stale.size.requests, (Amounts{2000, 4 * kGi}));
}

TEST(Goal, OneResizeGoesToSuggestedAndWaitsForTheWeek) {
  for (const Seconds length : {2 * kDay, 7 * kDay}) {
    const ClusterState state = state_with({.length = length});
    const std::vector<Advice> rows = advise(state, {});
    const ContainerGoal goal =
        lasting_goal(state, state.all_workloads()[0], {}, rows).containers.at("main");
    EXPECT_EQ(goal.not_lowered.memory.empty(), length == 7 * kDay);
    if (length == 7 * kDay) {
      EXPECT_EQ(goal.size, rows[0].suggested);
    }
  }
}

TEST(Goal, TheLoopForgetsAnOldPeakButItsLimitDoesNot) {
  const Shape once = [](int minute) { return minute == 100 ? 900 : 180; };
  const PodSizes sizes{{"main", {{100, kGi}, {std::nullopt, kGi}}}};
  const Resources size = followed_in(state_with({.mebibytes = once}), true, sizes).size;
  EXPECT_EQ(size.requests.memory, 197 * kMi);
  EXPECT_GT(size.limits.memory, 1400 * kMi);
}

TEST(Goal, AContainerThatIsShortIsRaisedAtOnceOnAnyHistory) {
  const PodSizes sizes{{"main", {{50, 170 * kMi}, {std::nullopt, 200 * kMi}}}};
  for (const Seconds length : {kHour, 7 * kDay}) {
    const Resources size = followed_in(state_with({.length = length}), false, sizes).size;
    EXPECT_GE(size.requests.cpu, 110);
    EXPECT_GE(size.requests.memory, 200 * kMi);
    EXPECT_GT(size.limits.memory, 300 * kMi);
  }
}

TEST(Goal, LeavesAloneWhatAnAutoscalerOrTheRuntimeGoesBy) {
  const std::string target = "{apiVersion: apps/v1, kind: Deployment, name: app}";
  const ContainerGoal scaled = followed_in(state_with(
      {}, deployment_yaml(kLarge) +
              "\n---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: "
              "h}, spec: {maxReplicas: 9, scaleTargetRef: " +
              target + "}}"));
  EXPECT_THAT(scaled.untouched.cpu, HasSubstr("scales on its CPU"));
  EXPECT_EQ(scaled.size.requests, (Amounts{2000, 197 * kMi}));

  const ClusterState owned = state_with(
      {}, deployment_yaml(kLarge) +
              "\n---\n{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: "
              "{name: v}, spec: {targetRef: " +
              target + "}}");
  EXPECT_THAT(following_goal(owned, owned.all_workloads()[0], {}, {}, true).left_because,
              HasSubstr("VerticalPodAutoscaler v"));

  const ContainerGoal java = followed_in(state_with(
      {.mebibytes = level(3900)},
      deployment_yaml(std::string(kLarge) +
                      ", env: [{name: JAVA_TOOL_OPTIONS, value: '-XX:MaxRAMPercentage=75'}]")));
  EXPECT_THAT(java.memory_limit_fixed, HasSubstr("MaxRAMPercentage"));
  EXPECT_EQ(java.size.limits.memory, 4 * kGi);
}

TEST(Goal, OffOutranksThePolicy) {
  const ResizePolicy all{.workloads = {{{"*", "*", "*"}}}};
  const auto consent = [](const char* value, const ResizePolicy& policy) {
    Meta meta;
    if (value != nullptr) meta.annotations = {{{kResizeSwitch, value}}};
    return consent_of({.key = {"shop", "api"}, .meta = &meta}, policy);
  };
  EXPECT_EQ(consent(nullptr, {}), Consent::kUnasked);
  EXPECT_EQ(consent(nullptr, all), Consent::kGiven);
  EXPECT_EQ(consent("on", {}), Consent::kGiven);
  for (const char* value : {"off", "Off", "true", ""})
    EXPECT_EQ(consent(value, all), Consent::kRefused);
}

TEST(Goal, InRandomHistoriesNoLimitFallsAndNoCutGoesBelowTheLastDaysPeak) {
  for (unsigned seed = 1; seed <= 60; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
    const int minutes = 30 + below(5 * 1440);
    const int spike = below(minutes);
    const double height = 100 + below(3000);
    const PodRun run{level(below(900)), [=](int at) { return at == spike ? height : 100 + at % 7; },
                     minutes * kMinute, below(3) == 0 ? below(200) * kMinute : 0};
    const Resources had{{1 + below(2000), (50 + below(2000)) * kMi}, {std::nullopt, 2100 * kMi}};
    const Resources next = followed_in(state_with(run), below(4) > 0, {{"main", had}}).size;
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    EXPECT_GE(next.limits.memory, had.limits.memory);
    EXPECT_FALSE(next.limits.cpu);
    if (next.requests.memory >= had.requests.memory && next.requests.cpu >= had.requests.cpu)
      continue;
    EXPECT_GE(minutes, 45 * 60);
    EXPECT_LE(run.ended_ago, 30 * kMinute);
    if (next.requests.memory < had.requests.memory) {
      EXPECT_GE(next.requests.memory, (minutes - spike <= 1440 ? height : 106) * kMi);
    }
  }
}

}  // namespace snug::resize_goal_test
