#include "sizing/backtest.h"

#include <gmock/gmock.h>

#include "sizing/holdout.h"
#include "support/error_of.h"
#include "unit/scenario.h"

namespace snug::sizing_backtest_test {

using ::testing::HasSubstr;

constexpr int kWeekMinutes = 7 * kMinutesPerDay;

// One level for a week, and then another.
Shape then(double first, double later) {
  return [=](int minute) { return minute < kWeekMinutes ? first : later; };
}

ClusterState app_with(const std::vector<PodRun>& runs, const std::string& resources = "{}") {
  ClusterState state = state_of(deployment_yaml(resources));
  give_history(state, "app", "main", summary_of(runs));
  return state;
}

Score total_of(const Backtest& result, std::string_view name) {
  return std::ranges::find(result.entrants, name, &StrategyScore::name)->total;
}

TEST(Backtest, NoTestDayChangesASize) {
  const auto run = [](double millicores, double mebibytes) {
    return backtest(app_with({{then(100, millicores), then(500, mebibytes), 10 * kDay}}), {});
  };
  const Backtest calm = run(100, 500);
  const Backtest wild = run(4000, 9000);
  for (const StrategyScore& entrant : calm.entrants) {
    const Score other = total_of(wild, entrant.name);
    EXPECT_EQ(entrant.total.reserved, other.reserved) << entrant.name;
    EXPECT_EQ(entrant.total.memory_limits, other.memory_limits) << entrant.name;
  }
  EXPECT_EQ(total_of(calm, "balanced").days_above_limit, 0);
  EXPECT_EQ(total_of(wild, "balanced").days_above_limit, 3);
}

TEST(Backtest, LearnsAndTestsOnEnoughAtWhateverHourTheHistoryBegins) {
  for (const Seconds length : {2 * kDay + kHour, 8 * kDay + kHour}) {
    for (Seconds ago = 0; ago < kDay; ago += 95 * kMinute) {
      const Summary summary = summary_of({{.length = length, .ended_ago = ago}});
      ASSERT_EQ(whole_days(summary), length / kDay);
      const Split split = own_split(summary).value();
      EXPECT_GE(Aggregate(split.learn).minutes.cpu, length > 7 * kDay ? 7 * 1440 - 70 : 720) << ago;
      EXPECT_GE(Aggregate(split.test).minutes.cpu, length > 7 * kDay ? 60 : 720) << ago;
      EXPECT_EQ(split.learn.size() + split.test.size(), summary.days.size());
    }
  }
}

TEST(Backtest, AFewQuietMinutesOfAFirstOrLastDayDoNotSwayASize) {
  const Shape nightly = [](int minute) { return minute % kMinutesPerDay == 720 ? 4000 : 1000; };
  const auto size = [&](const char* strategy, Seconds length, Seconds ago) {
    const Summary summary = summary_of({{level(1), nightly, length, ago}});
    return strategy_named(strategy).learn(Aggregate(summary.days));
  };
  EXPECT_LE(size("balanced", 4 * kDay + kMinute, 0).memory_limit,
            1.1 * size("balanced", 4 * kDay, 0).memory_limit);
  const Summary spike = summary_of({{level(1), [](int minute) { return minute == 9 ? 4000 : 1000; },
                                     3 * kDay + kMinute, kDay - kMinute}});
  EXPECT_GT(strategy_named("vpa").learn(Aggregate(spike.days)).memory, 4000 * kMi);
}

TEST(Backtest, ScoresTodaysRequestsAndCountsNoLimitAsNeverPassed) {
  const Backtest result = backtest(app_with({{then(100, 50), then(500, 1536), 10 * kDay}},
                                            "{requests: {cpu: 200m, memory: 1Gi}}"),
                                   {});
  EXPECT_EQ(result.learn_days, 7);
  EXPECT_EQ(result.test_days, 3);
  const Score today = total_of(result, kCurrent);
  EXPECT_EQ(today.reserved.cpu, 200);
  EXPECT_EQ(today.used.cpu, 50);
  EXPECT_EQ(today.days_above_request, 3);
  EXPECT_EQ(today.days_above_limit, 0);
  EXPECT_FALSE(today.memory_limits);
  EXPECT_EQ(total_of(result, "krr").reserved.memory, 575 * kMi);
}

TEST(Backtest, UsesOneSplitAndNamesThoseTooShortForIt) {
  History history;
  history.summaries[{{"shop", "old"}, "main"}] = summary_of({{.length = 10 * kDay}});
  history.summaries[{{"shop", "young"}, "main"}] = summary_of({{.length = 5 * kDay}});
  const Backtest result = backtest(ClusterState(std::move(history), {}), {});
  EXPECT_EQ(result.containers.size(), 1);
  ASSERT_EQ(result.too_short.size(), 1);
  EXPECT_EQ(result.too_short[0].text(), "shop/young/main");
  EXPECT_EQ(result.entrants.front().name, "balanced");
}

TEST(Backtest, RefusesTooLittleHistory) {
  EXPECT_THAT(error_of([] { backtest(app_with({{.length = 36 * kHour}}), {}); }),
              HasSubstr("the longest is 36 hours, and over 2 days are needed"));
  EXPECT_THAT(error_of([] { backtest(state_of(deployment_yaml("{}")), {}); }),
              HasSubstr("no container has any"));
}

TEST(NodeRisk, CountsTheHoursInWhichAFullNodeOverflows) {
  const std::vector<float> peaks = {3, 3, 3, 6, 0};
  const NodeRisk roomy =
      node_risk(std::vector<PackedContainer>{{4, 8, 4, peaks}, {9, 9, 1, peaks}}, 8);
  EXPECT_EQ(roomy.nodes, 2);
  EXPECT_EQ(roomy.hours_out, 0.25);
  EXPECT_EQ(roomy.too_large, 1);
  // With the limit at the request, the container is killed and the node is not.
  EXPECT_EQ(node_risk(std::vector<PackedContainer>{{4, 4, 4, peaks}}, 8).hours_out, 0);
}

TEST(NodeRisk, LinesUpTimesOfDay) {
  // Both peak at 05:00. One began two days and three hours before the other.
  const auto peaking_at = [](int hour) {
    return [hour](int minute) { return minute / 60 % 24 == hour ? 900.0 : 100.0; };
  };
  const Summary late = summary_of({{level(1), peaking_at(5), 4 * kDay}});
  const Summary early = summary_of({{level(1), peaking_at(8), 4 * kDay, 2 * kDay + 3 * kHour}});
  const std::vector<const Summary*> summaries = {&late, &early};
  std::vector<ScoredContainer> containers;
  for (const Summary* one : summaries) {
    containers.push_back({.test = {one->origin + 2 * kDay, one->origin + 3 * kDay}});
  }
  const auto peaks = aligned_peaks(summaries, containers);
  EXPECT_EQ(std::ranges::max(peaks[0]), 900 * kMi);
  EXPECT_EQ(std::ranges::max_element(peaks[0]) - peaks[0].begin(),
            std::ranges::max_element(peaks[1]) - peaks[1].begin());
}

}  // namespace snug::sizing_backtest_test
