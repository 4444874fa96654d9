#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "sizing/advise.h"
#include "unit/scenario.h"

namespace snug::sizing_autoscaler_steps_test {

using testing::Contains;

constexpr const char* kRoomy = "{requests: {cpu: 1, memory: 2Gi}, limits: {cpu: 2, memory: 2Gi}}";

// With one pod in its history it has idled at its fewest replicas, and with two it has scaled.
Advice under_hpa(const std::string& resources, const char* resource, int percent, int pods,
                 const Settings& settings = {}, const PodRun& run = {}) {
  ClusterState state = state_of(
      deployment_yaml(resources) +
      fmt::format("---\n{{kind: HorizontalPodAutoscaler, metadata: {{name: h}}, spec: "
                  "{{scaleTargetRef: {{kind: Deployment, name: app}}, metrics: [{{type: Resource, "
                  "resource: {{name: {}, target: {{type: Utilization, averageUtilization: "
                  "{}}}}}}}]}}}}\n",
                  resource, percent));
  give_history(state, "app", "main", summary_of(std::vector<PodRun>(pods, run)));
  return advise(state, settings).at(0);
}

TEST(UnderAnHpa, OneThatScalesKeepsItsTriggerByASmallerCut) {
  const Advice advice = under_hpa(kRoomy, "cpu", 70, 2);
  EXPECT_EQ(advice.suggested->requests.cpu, 800);
  EXPECT_EQ(advice.hpa->suggested_target_percent.cpu, 88);
  EXPECT_EQ(advice.suggested->requests.memory, 192 * kMi);
}

TEST(UnderAnHpa, ATargetAboveNinetyAllowsNoCut) {
  const Advice advice = under_hpa(kRoomy, "cpu", 150, 2);
  EXPECT_EQ(advice.suggested->requests.cpu, 1000);
  EXPECT_EQ(advice.hpa->suggested_target_percent.cpu, 150);
}

TEST(UnderAnHpa, OneThatIdlesKeepsItsTargetAndRoomForTodaysPeak) {
  const Shape lunch = [](int minute) { return minute % 1440 / 20 == 36 ? 280 : 100; };
  const Advice advice = under_hpa(kRoomy, "cpu", 70, 1, {}, {lunch});
  EXPECT_EQ(advice.suggested->requests.cpu, 400);
  EXPECT_EQ(advice.hpa->suggested_target_percent.cpu, 70);
}

TEST(UnderAnHpa, ATargetThatFallsVeryLowIsExplained) {
  const Advice advice = under_hpa("{requests: {cpu: 10m, memory: 1Gi}}", "cpu", 70, 2);
  EXPECT_EQ(advice.hpa->suggested_target_percent.cpu, 7);
  EXPECT_THAT(advice.reasons,
              Contains(testing::Field(&Reason::text, testing::EndsWith("would let it scale in."))));
}

TEST(UnderAnHpa, ItScalesOutWellBeforeALoweredLimit) {
  const Advice memory =
      under_hpa(kRoomy, "memory", 40, 2, {.memory_limit = MemoryLimitRule::kHeadroom});
  EXPECT_EQ(memory.suggested->limits.memory, kGi);
  EXPECT_EQ(memory.hpa->suggested_target_percent.memory, 80);
  const Advice cpu = under_hpa(kRoomy, "cpu", 40, 2, {.cpu_limit = CpuLimitRule::kEqual});
  EXPECT_EQ(cpu.suggested->limits.cpu, 500);
  EXPECT_EQ(cpu.hpa->suggested_target_percent.cpu, 80);
}

TEST(UnderAnHpa, AFirstRequestDoesNotScaleItOutAtOnce) {
  const Advice advice = under_hpa("{}", "cpu", 50, 1);
  EXPECT_EQ(advice.suggested->requests.cpu, 200);
  EXPECT_THAT(labels_of(advice), Contains("HPA starts to scale"));
  const Advice early = under_hpa("{}", "cpu", 50, 1, {}, {.length = 7 * kHour});
  EXPECT_EQ(early.suggested->requests, (Amounts{std::nullopt, 192 * kMi}));
  EXPECT_EQ(early.provisional->requests.cpu, 200);
}

RC_GTEST_PROP(UnderAnHpa, NoTargetPassesNinetyAndTodaysLoadBringsNoMoreReplicas, ()) {
  const auto between = [](int low, int high) {
    return *rc::gen::resize(100, rc::gen::inRange(low, high));
  };
  const int request = between(10, 4000);
  const int used = between(1, 2000);
  const int target = between(10, 130);
  const int pods = between(1, 3);
  const auto advice_at = [&](const Resources& resources, int percent) {
    return under_hpa(yaml_of(resources), "cpu", percent, pods, {.allow_short_history = true},
                     {level(used), level(180), 7 * kHour});
  };
  const Advice first = advice_at({{request, kGi}}, target);
  const int moved = *first.hpa->suggested_target_percent.cpu;
  RC_ASSERT(moved <= std::max(90, target));
  RC_ASSERT(*first.suggested->requests.cpu * moved >= std::min(request * target, used * 100));
  const Advice second = advice_at(*first.suggested, moved);
  RC_ASSERT(!second.changes());
  RC_ASSERT(second.hpa->suggested_target_percent.cpu == moved);
}

}  // namespace snug::sizing_autoscaler_steps_test
