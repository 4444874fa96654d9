#include "history/fold.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "sizing/aggregate.h"
#include "unit/scenario.h"

namespace snug::history_fold_test {

TEST(Fold, FollowsTheBusiestReplicaAndTotalsAll) {
  const Summary summary = summary_of({{level(100), level(900)}, {level(800), level(100)}});
  EXPECT_EQ(Aggregate(summary.days).cpu().quantile(0.5), 800);
  EXPECT_EQ(Aggregate(summary.days).memory_peak, 900 * kMi);
  EXPECT_EQ(summary.quietest.cpu, 100);
  EXPECT_EQ(summary.busiest.cpu, 800);
  EXPECT_EQ(summary.periods.front().cpu_total, 900);
  EXPECT_EQ(summary.periods.front().replicas, 2);
}

TEST(Fold, BurstsOfDifferentReplicasDoNotAddUpToALevel) {
  std::vector<PodRun> runs;
  runs.reserve(25);
  for (int pod = 0; pod < 25; ++pod) {
    runs.push_back({[pod](int minute) { return minute % 25 == pod ? 900 : 50; }, level(9), kDay});
  }
  EXPECT_EQ(Aggregate(summary_of(runs).days).cpu().quantile(0.95), 50);
}

TEST(Fold, ANightlyTaskThatMovesBetweenReplicasCountsAtWhateverHourItRuns) {
  constexpr Minute kFirst = (kScenarioEnd - 7 * kDay) / kMinute;
  for (Minute begins = 0; begins < kMinutesPerDay; begins += 20) {
    std::vector<PodRun> runs;
    for (int pod = 0; pod < 3; ++pod) {
      // The pod with the task is at other times never the busiest.
      const auto cpu = [=](int minute) {
        const Minute at = kFirst + minute - begins;
        return at % kMinutesPerDay < 120 && at / kMinutesPerDay % 3 == pod ? 1500 : 200 + 10 * pod;
      };
      runs.push_back({cpu, level(9), 7 * kDay});
    }
    EXPECT_EQ(Aggregate(summary_of(runs).days).cpu().quantile(0.95), 1500) << begins;
  }
}

TEST(Fold, KeepsThePeakToTheByteAndTheSecond) {
  PodUsage usage = usage_of({});
  usage.add_sample(Resource::kMemory, kScenarioEnd - kDay - 17, 40'000'000'001, 0);
  Fold fold(kScenarioWindow);
  fold.add({}, usage);
  const Day day = fold.finish().days.at(5);
  EXPECT_EQ(day.usage.memory.peak, 40'000'000'001);
  EXPECT_EQ(day.usage.memory.peak_at, kScenarioEnd - kDay - 17);
}

TEST(Fold, APeakWithNoMinutesCountsAndAddsNoHistory) {
  PodUsage gone;
  gone.raise_peak(Resource::kMemory, kScenarioWindow.start + kHour, 40'000'000'001);
  Fold fold(kScenarioWindow);
  fold.add(pod_id("gone"), gone);
  EXPECT_TRUE(fold.finish().days.empty());
  fold.add(pod_id("here"), usage_of({}));
  const Summary summary = fold.finish();
  EXPECT_EQ(Aggregate(summary.days).memory_peak, 40'000'000'001);
  EXPECT_EQ(summary.days.front().usage.memory.peak_at, kScenarioWindow.start + kHour);
  EXPECT_EQ(Aggregate(summary.days).minutes.memory,
            Aggregate(summary_of({{}}).days).minutes.memory);
}

TEST(Fold, StartUpStandsApartUnlessTheWindowCutTheSeries) {
  const Shape burst = [](int minute) { return minute < 3 ? 2000 : 50; };
  const Summary started = summary_of({{burst}});
  EXPECT_EQ(started.startup_peak.cpu, 2000);
  EXPECT_EQ(started.days[0].usage.cpu.levels.max, 50);
  EXPECT_EQ(summary_of({{burst, level(9), 14 * kDay}}).startup_peak.cpu, 0);
}

TEST(Fold, ParallelPodsAreOneRun) {
  const PodRun first{.length = 10 * kMinute, .ended_ago = kHour};
  EXPECT_EQ(summary_of({first, first, first}).days[0].runs, 1);
  EXPECT_EQ(summary_of({first, first, {.length = 10 * kMinute}}).days[0].runs, 2);
}

RC_GTEST_PROP(Fold, TheOrderOfPodsChangesNothing, ()) {
  std::vector<PodRun> runs(3);
  for (PodRun& run : runs) {
    const int step = *rc::gen::inRange(1, 997);
    const double distinct = 0.25 * static_cast<double>(&run - runs.data());
    run = {[=](int minute) { return minute * step % 997 + distinct; }, level(step),
           *rc::gen::inRange(1, 1500) * kMinute, *rc::gen::inRange(0, 900) * kMinute};
  }
  const Summary one = summary_of(runs);
  const Summary other = summary_of({runs.rbegin(), runs.rend()});
  RC_ASSERT(Aggregate(one.days).cpu().mean() == Aggregate(other.days).cpu().mean());
  RC_ASSERT(Aggregate(one.days).memory().mean() == Aggregate(other.days).memory().mean());
  RC_ASSERT(one.days[0].runs == other.days[0].runs);
}

}  // namespace snug::history_fold_test
