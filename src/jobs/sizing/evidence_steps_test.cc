#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sizing/advise.h"
#include "unit/scenario.h"

namespace snug::sizing_evidence_steps_test {

using testing::Contains;
using testing::HasSubstr;

const Resources kToday{{2000, 4 * kGi}, {std::nullopt, 4 * kGi}};
const Amounts kCut{110, 192 * kMi};

std::string workload(const std::string& kind, int replicas = 1) {
  const std::string pod =
      "template: {spec: {containers: [{name: main, resources: " + yaml_of(kToday) + "}]}}";
  return "{kind: " + kind + ", metadata: {name: app}, spec: {" +
         (kind == "CronJob" ? "jobTemplate: {spec: {" + pod + "}}"
                            : "replicas: " + std::to_string(replicas) + ", " + pod) +
         "}}";
}

Advice advice_from(Summary summary, const std::string& yaml = workload("Deployment"),
                   const Settings& settings = {}) {
  ClusterState state = state_of(yaml);
  give_history(state, "app", "main", std::move(summary));
  return advise(state, settings).at(0);
}

void expect_held(const Advice& advice, const std::string& label) {
  EXPECT_EQ(advice.suggested, kToday);
  EXPECT_TRUE(advice.provisional);
  EXPECT_THAT(labels_of(advice), Contains(label));
}

// One on each of the last days.
Summary daily_runs(int days, Seconds length, Seconds ended_ago = kHour) {
  std::vector<PodRun> runs;
  runs.reserve(days);
  for (int day = 0; day < days; ++day) {
    runs.push_back({.length = length, .ended_ago = day * kDay + ended_ago});
  }
  return summary_of(runs);
}

TEST(EvidenceForACut, SixSeventhsOfTheWeekAreEnough) {
  const Advice advice = advice_from(summary_of({{.length = 6 * kDay}}));
  EXPECT_EQ(advice.suggested->requests, kCut);
  EXPECT_FALSE(advice.provisional);
}

TEST(EvidenceForACut, LessIsProvisionalAndSaysWhenItWillDo) {
  const Summary summary = summary_of({{.length = 3 * kDay}});
  const Advice advice = advice_from(summary);
  expect_held(advice, "under a week");
  EXPECT_EQ(advice.provisional->requests, kCut);
  EXPECT_THAT(advice.held.at(0).reason,
              HasSubstr(format_rfc3339(kScenarioEnd + 3 * kDay).substr(0, 10)));
  EXPECT_EQ(advice_from(summary, workload("Deployment"), {.allow_short_history = true})
                .suggested->requests,
            kCut);
}

TEST(EvidenceForACut, ARaiseNeedsOnlyHours) {
  const Advice advice = advice_from(summary_of({{level(3000), level(3900), 7 * kHour}}));
  EXPECT_GE(advice.suggested->requests.cpu, 3000);
  EXPECT_GT(advice.suggested->limits.memory, 4 * kGi);
}

TEST(EvidenceForACut, TheSameDaysOfTwoWeeksAreNoWeek) {
  expect_held(
      advice_from(summary_of({{.length = 4 * kDay}, {.length = 4 * kDay, .ended_ago = 7 * kDay}})),
      "under a week");
}

TEST(EvidenceForACut, NightsWithNoPodsAreNoGapButNightsWithNoScrapesAre) {
  EXPECT_EQ(advice_from(daily_runs(8, 12 * kHour)).suggested->requests, kCut);
  Summary one_pod = daily_runs(8, 12 * kHour);
  one_pod.pods = 1;
  expect_held(advice_from(one_pod), "under a week");
}

TEST(EvidenceForACut, EachResourceGoesByItsOwnSamples) {
  PodUsage usage = usage_of({.length = 7 * kHour});
  usage.minutes.cpu = usage_of({}).minutes.cpu;
  Fold fold(kScenarioWindow);
  fold.add({}, usage);
  EXPECT_EQ(advice_from(fold.finish()).suggested->requests, (Amounts{110, 4 * kGi}));
}

TEST(EvidenceForACut, SamplesMustReachTheWindowsLastDay) {
  expect_held(advice_from(summary_of({{.ended_ago = 2 * kDay}})), "samples stopped");
  EXPECT_EQ(advice_from(summary_of({{.ended_ago = 20 * kHour}})).suggested->requests, kCut);
}

TEST(EvidenceForACut, OldHistoryCarriesNone) {
  const auto days_later = [](int days) {
    return advice_from(summary_of({{}}), workload("Deployment"),
                       {.today = kScenarioEnd + days * kDay});
  };
  expect_held(days_later(15), "old history");
  EXPECT_EQ(days_later(13).suggested->requests, kCut);
}

TEST(EvidenceForACut, EveryMemberOfAStatefulSetMustBeSeen) {
  expect_held(advice_from(summary_of({{}, {}}), workload("StatefulSet", 3)), "members unseen");
  expect_held(advice_from(summary_of({{.length = 14 * kDay}, {.ended_ago = 3 * kDay}}),
                          workload("StatefulSet", 2)),
              "members unseen");
  EXPECT_EQ(advice_from(summary_of({{}, {}, {}}), workload("StatefulSet", 3)).suggested->requests,
            kCut);
  EXPECT_EQ(advice_from(summary_of({{}}), workload("Deployment", 3)).suggested->requests, kCut);
}

TEST(EvidenceForACut, ACronJobNeedsAWeekOfItsRuns) {
  const auto after = [](Summary summary) {
    return advice_from(std::move(summary), workload("CronJob"));
  };
  EXPECT_EQ(after(daily_runs(7, kHour)).suggested->requests, kCut);
  expect_held(after(daily_runs(4, kHour)), "under a week");
  const Summary three = summary_of({{.length = kHour, .ended_ago = 7 * kDay},
                                    {.length = kHour, .ended_ago = 3 * kDay},
                                    {.length = kHour}});
  const auto on = [&](const std::string& schedule) {
    std::string yaml = workload("CronJob");
    return advice_from(three,
                       yaml.insert(yaml.find("jobTemplate"), "schedule: '" + schedule + "', "));
  };
  EXPECT_EQ(on("0 3 * * 1,4").suggested->requests, kCut);
  expect_held(on("0 3 * * *"), "under a week");
  expect_held(after(daily_runs(7, kHour, 4 * kDay)), "samples stopped");
}

TEST(EvidenceForACut, CpuThatReadsZeroIsNoMeasurement) {
  EXPECT_EQ(advice_from(summary_of({{level(0)}})).suggested->requests, (Amounts{2000, 192 * kMi}));
  const Shape freezes = [](int minute) { return minute < 5 * 1440 ? 100 : 0; };
  EXPECT_EQ(advice_from(summary_of({{freezes}})).suggested->requests.cpu, 2000);
}

TEST(EvidenceForACut, SixHoursOfAHeavierVersionRaiseCpu) {
  const auto request_after = [](Seconds length) {
    return advice_from(summary_of({{.length = 13 * kDay, .ended_ago = length},
                                   {level(3000), level(180), length}}))
        .suggested->requests.cpu;
  };
  EXPECT_EQ(request_after(2 * kHour), 2000);
  EXPECT_EQ(request_after(8 * kHour), 3000);
}

TEST(EvidenceForACut, AVersionThatUsesMoreSinceItsRolloutIsNotCut) {
  const Advice advice = advice_from(summary_of(
      {{.length = 13 * kDay, .ended_ago = 8 * kHour}, {level(900), level(180), 8 * kHour}}));
  EXPECT_EQ(advice.suggested->requests, (Amounts{2000, 192 * kMi}));
  EXPECT_THAT(labels_of(advice), Contains("heavier since rollout"));
}

TEST(EvidenceForACut, MemoryThatStillGrowsIsNotCut) {
  const Shape leak = [](int minute) { return 200 + minute / 50.0; };
  EXPECT_EQ(advice_from(summary_of({{level(100), leak}})).suggested->requests,
            (Amounts{110, 4 * kGi}));
}

TEST(EvidenceForACut, AColumnInAWrongUnitMovesNothingEitherWay) {
  const Advice small = advice_from(summary_of({{level(100), level(300.0 / kMi)}}));
  EXPECT_EQ(small.suggested->requests, (Amounts{110, 4 * kGi}));
  const Advice large = advice_from(summary_of({{level(200'000)}}));
  EXPECT_EQ(large.suggested->requests, (Amounts{2000, 192 * kMi}));
  EXPECT_FALSE(large.in_danger());
  EXPECT_THAT(large.held.at(0).reason, HasSubstr("cpu_cores is in cores"));
}

}  // namespace snug::sizing_evidence_steps_test
