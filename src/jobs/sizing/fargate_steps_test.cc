#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "cost/money.h"
#include "cost/pricing.h"
#include "kube/eks/fargate_sizes.h"
#include "kube/pod_math.h"
#include "sizing/advise.h"
#include "unit/scenario.h"

namespace snug::sizing_fargate_steps_test {

using testing::Contains;
using testing::Not;

struct Part {
  Resources resources;
  std::optional<Summary> history;
  Role role = Role::kApp;
};

Resources equal(Millicores cpu, Bytes mebibytes) {
  return {{cpu, mebibytes * kMi}, {cpu, mebibytes * kMi}};
}

Summary steady(double millicores, double mebibytes) {
  return summary_of({{level(millicores), level(mebibytes)}});
}

// A Deployment of two replicas, with containers c0, c1 and so on.
ClusterState state_with(const std::vector<Part>& parts, const std::string& more = "") {
  std::string apps;
  std::string inits;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    (parts[i].role == Role::kApp ? apps : inits) +=
        fmt::format("{{name: c{}, resources: {}{}}},", i, yaml_of(parts[i].resources),
                    parts[i].role == Role::kSidecar ? ", restartPolicy: Always" : "");
  }
  ClusterState state = state_of(
      "{kind: Deployment, metadata: {name: app}, spec: {replicas: 2, template: {spec: "
      "{containers: [" +
      apps + "], initContainers: [" + inits + "]}}}}\n" + more);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].history) give_history(state, "app", fmt::format("c{}", i), *parts[i].history);
  }
  return state;
}

// In the order of `parts`.
std::vector<Advice> advice_for(const std::vector<Part>& parts, const std::string& more = "",
                               const Settings& settings = {}) {
  auto rows = advise(state_with(parts, more), settings, {.forced = Platform::kFargate});
  std::ranges::sort(rows, {}, &Advice::key);
  return rows;
}

std::string limit_range(const std::string& item) {
  return "---\n{kind: LimitRange, metadata: {name: r}, spec: {limits: [{" + item + "}]}}\n";
}

TEST(OnFargate, TheCheapestSizeThatHoldsTheHeadroomIsFilled) {
  // A peak of 180Mi would fit the smallest size, but its limit of 376Mi does not.
  const Advice advice = advice_for({{equal(1000, 2048), steady(100, 180)}})[0];
  EXPECT_EQ(advice.suggested, equal(250, 768));
  EXPECT_EQ(advice.fargate->current, (Total{1000, 3 * kGi}));
  EXPECT_EQ(advice.fargate->suggested, (Total{250, kGi}));
}

TEST(OnFargate, ASmallerSizeNeedsAWeek) {
  const Advice advice = advice_for({{equal(1000, 2048), summary_of({{.length = 2 * kDay}})}})[0];
  EXPECT_EQ(advice.fargate->suggested, advice.fargate->current);
  EXPECT_EQ(advice.provisional, equal(250, 768));
}

TEST(OnFargate, CpuCoversBurstsSinceTheLimitIsTheRequest) {
  const Summary bursty = summary_of({{[](int minute) { return minute % 30 == 0 ? 600 : 50; }}});
  EXPECT_EQ(advice_for({{equal(2000, 4096), bursty}})[0].suggested->limits.cpu, 1000);
  const Resources limited{{100, 512 * kMi}, {400, 512 * kMi}};
  EXPECT_EQ(advice_for({{limited, summary_of({{.throttled = 0.2}})}})[0].suggested->limits.cpu,
            500);
}

TEST(OnFargate, UnseenDaysAreScoredAgainstTheFilledSize) {
  const auto minutes_above = [](double later) {
    const Summary rising = summary_of({{[=](int minute) { return minute < 5000 ? 100 : later; }}});
    return advice_for({{equal(2000, 4096), rising}})[0].evidence.holdout.value().cpu_minutes_above;
  };
  EXPECT_EQ(minutes_above(240), 0);
  EXPECT_GT(minutes_above(260), 0);
}

TEST(OnFargate, AContainerWithNoHistoryKeepsItsNumbersAndCounts) {
  const auto rows = advice_for({{equal(1000, 2048), steady(100, 180)}, {equal(200, 500)}});
  EXPECT_EQ(rows[0].suggested, equal(300, 1292));
  EXPECT_FALSE(rows[1].suggested);
}

TEST(OnFargate, NothingIsTakenFromAPodWithAContainerOfUnknownNeed) {
  const auto rows = advice_for({{equal(1000, 2048), steady(100, 180)}, {}});
  EXPECT_EQ(rows[0].fargate->suggested, rows[0].fargate->current);
  EXPECT_THAT(labels_of(rows[0]), Contains("shares with an unknown"));
}

TEST(OnFargate, APodThatNoSizeHoldsGetsNoNumbers) {
  const Advice advice = advice_for({{equal(1000, 110'000), steady(100, 100'000)}})[0];
  EXPECT_FALSE(advice.suggested);
  EXPECT_THAT(labels_of(advice), Contains("too large for Fargate"));
  Warnings warnings;
  warn_if_too_large(advice, warnings);
  EXPECT_THAT(warnings.messages, testing::ElementsAre(testing::StartsWith("default/app is too")));
}

TEST(OnFargate, APodThatOnlyAsksForTooMuchIsCutToASize) {
  const Advice advice = advice_for({{equal(20'000, 4096), steady(100, 180)}})[0];
  EXPECT_EQ(advice.suggested, equal(250, 768));
  EXPECT_THAT(labels_of(advice), Contains("fits no size today"));
}

TEST(OnFargate, FillingStopsAtALimitRangeOrACeiling) {
  const Part part{equal(100, 400), steady(100, 180)};
  EXPECT_EQ(advice_for({part}, limit_range("type: Container, max: {memory: 500Mi}"))[0].suggested,
            equal(250, 500));
  EXPECT_EQ(advice_for({part}, limit_range("type: Pod, max: {cpu: 200m}"))[0].suggested,
            equal(200, 768));
  EXPECT_EQ(advice_for({part}, limit_range("type: Container, min: {cpu: 300m}"))[0].suggested,
            equal(500, 768));
  EXPECT_EQ(advice_for({part}, "", {.ceilings = {.cpu = 150}})[0].suggested, equal(150, 768));
}

TEST(OnFargate, QuotasCountAndNodesDoNot) {
  const Advice advice = advice_for(
      {{equal(100, 400), steady(100, 180)}},
      "---\n{kind: ResourceQuota, metadata: {name: q}, spec: {hard: {memory: 1Gi}}}\n"
      "---\n{kind: Node, metadata: {name: n}, status: {allocatable: {cpu: 2, memory: 190Mi}}}\n")
      [0];
  EXPECT_THAT(labels_of(advice), testing::AllOf(Contains("quota"), Not(Contains("fits no node"))));
}

TEST(OnFargate, TheHpaTargetFollowsTheFilledRequestAndStaysInReach) {
  const auto target = [](const std::vector<Part>& parts) {
    return advice_for(
               parts,
               "---\n{kind: HorizontalPodAutoscaler, metadata: {name: h}, spec: {scaleTargetRef: "
               "{kind: Deployment, name: app}, targetCPUUtilizationPercentage: 60}}\n")[0]
        .hpa->suggested_target_percent.cpu;
  };
  // Three pods are more than its minimum, so it scales.
  const Summary scaled = summary_of(std::vector<PodRun>(3, {level(70)}));
  EXPECT_EQ(target({{equal(125, 400), scaled}}), 30);
  EXPECT_EQ(target({{equal(300, 400), scaled}}), 72);
  // At 250m it would need 240%, so the request stays.
  EXPECT_EQ(target({{equal(1000, 400), scaled}}), 60);
  EXPECT_EQ(target({{equal(125, 400), steady(70, 180)}}), 60);  // It idles.
}

TEST(OnFargate, RowsAddUpToTheChangeInTheSizesPrice) {
  const std::vector<Part> parts = {
      {equal(1000, 2048), steady(100, 100)}, {equal(100, 128), steady(10, 20)}, {equal(10, 16)}};
  auto rows = advice_for(parts);
  price_rows(rows, state_with(parts), {.fargate_rates = {0.04, 0.005}});
  // From 2 vCPU and 4 GB to 0.25 and 1, for two pods.
  EXPECT_NEAR(monthly_change(rows[0]).value() + monthly_change(rows[1]).value(),
              -2 * 730 * (1.75 * 0.04 + 3 * 0.005), 1e-9);
  rows = advice_for(parts);
  price_rows(rows, state_with(parts), {.currency = "EUR"});
  EXPECT_EQ(monthly_change(rows[0]), std::nullopt);
}

int between(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); }

Part any_part(Role role) {
  const auto maybe = [](std::int64_t unit) {
    return between(0, 4) > 0 ? Amount(between(1, 1500) * unit) : std::nullopt;
  };
  Part part{{{maybe(1), maybe(kMi)}, {maybe(1), maybe(kMi)}}, std::nullopt, role};
  for (const Resource which : kResources) {
    Amount& limit = part.resources.limits[which];
    if (limit) limit = std::max(limit, part.resources.requests[which]);
  }
  if (role != Role::kApp && between(0, 3) == 0) return part;
  part.history = summary_of(std::vector<PodRun>(
      3, {level(between(1, 1500)), level(between(1, 3000)), 7 * kHour, 0, between(0, 4) * 0.05}));
  if (between(0, 4) == 0) {
    part.history->kills = {
        {kScenarioEnd - kHour, between(0, 2) == 0 ? part.resources.limits.memory : Amount()}};
  }
  return part;
}

RC_GTEST_PROP(OnFargate, AdviceFillsASizeHoldsThePeakAndSettlesInOneRound, ()) {
  std::vector<Part> parts = {any_part(Role::kApp)};
  for (int more = between(0, 4); more > 0; --more)
    parts.push_back(any_part(static_cast<Role>(between(0, 3))));
  const Settings settings{
      .strategy = *rc::gen::element<std::string>("balanced", "safe", "krr", "vpa", "mean")};
  const auto rows = advice_for(parts, "", settings);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    RC_ASSERT(rows[i].suggested.has_value() == parts[i].history.has_value());
    if (!rows[i].suggested) continue;
    parts[i].resources = *rows[i].suggested;
    RC_ASSERT(parts[i].resources.requests == parts[i].resources.limits);
    RC_ASSERT(*parts[i].resources.limits.memory >= *rows[i].usage->memory_max);
    RC_ASSERT(*parts[i].resources.limits.cpu >= *rows[i].usage->cpu_p95);
  }
  const ClusterState applied = state_with(parts);
  RC_ASSERT(effective_request(applied.workloads()[0]->spec) ==
            largest_request(*rows[0].fargate->suggested));
  for (const Advice& again : advice_for(parts, "", settings)) {
    RC_LOG() << name_of(again.role) << " " << yaml_of(again.current) << " by "
             << again.evidence.request_set_by.memory.text << ", kills "
             << again.evidence.kills.size() << "\n";
    if (again.suggested) RC_ASSERT(yaml_of(*again.suggested) == yaml_of(again.current));
  }
}

}  // namespace snug::sizing_fargate_steps_test
