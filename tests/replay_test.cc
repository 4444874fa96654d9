// backtest --continuous, on generated usage.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/json.h"
#include "base/time.h"
#include "result_fixture.h"
#include "support/temp_folder.h"

namespace snug::testbed::replay_test {

using testing::HasSubstr;

constexpr Timestamp kStart = 1'780'012'800;
constexpr Timestamp kRise = kStart + 8 * kDay + 7 * kHour;
constexpr double kMebibyte = 1 << 20;

// Two replicas for ten days. Memory has an early peak, and climbs from kRise.
Doc replay_of(double factor_after_rise) {
  std::string csv = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  for (Timestamp at = kStart; at < kStart + 10 * kDay; at += 5 * kMinute) {
    const double factor = at > kRise ? factor_after_rise : 1;
    const double climb = std::clamp<double>(at - kRise, 0, 5 * kHour) / kMinute;
    const double mebibytes = at == kStart + kHour ? 300 : 200 + climb;
    for (const int pod : {1, 2}) {
      csv += fmt::format("{},shop,api,api-{},app,{},{:.0f}\n", at, pod,
                         0.1 * pod * (pod == 1 ? factor : 1), mebibytes * factor * kMebibyte);
    }
  }
  const TempFolder folder;
  return run_snug({"backtest", "--continuous", "--usage", folder.write("usage.csv", csv), "-ojson"})
      .json()["backtest"];
}

std::string steps_until(const Doc& backtest, Timestamp until) {
  std::string steps;
  for (const Doc& step : backtest["containers"].children().at(0)["timeline"]) {
    if (parse_time(step["at"].text()) <= until) steps += compact(step);
  }
  return steps;
}

TEST(Replay, TheLoopIsSmallerAndSaferThanAFixedSizeAndSeesOnlyThePast) {
  const Doc backtest = replay_of(1);
  const std::vector<Doc>& sizers = backtest.at_path("continuous.sizers").children();
  ASSERT_EQ(sizers.size(), 3);
  const Doc& fixed = sizers[0];
  const Doc& loop = sizers[2];
  EXPECT_GT(number_at(fixed, "memory_time_above_percent"), 40);
  EXPECT_LT(number_at(loop, "memory_time_above_percent"), 2);
  EXPECT_EQ(number_at(loop, "kills"), 0);
  EXPECT_GT(number_at(sizers[1], "kills"), 0);

  const std::vector<Doc>& timeline = backtest["containers"].children().at(0)["timeline"].children();
  EXPECT_EQ(timeline.front()["at"].text(), format_rfc3339(kStart + 7 * kDay - kMinute));
  EXPECT_EQ(number_at(timeline.front(), "memory_request_bytes"), 218 * kMebibyte);
  EXPECT_GT(number_at(timeline.back(), "memory_request_bytes"), 500 * kMebibyte);

  const Doc tripled = replay_of(3);
  EXPECT_EQ(steps_until(tripled, kRise + 5 * kMinute), steps_until(backtest, kRise + 5 * kMinute));
  EXPECT_NE(steps_until(tripled, kRise + 6 * kMinute), steps_until(backtest, kRise + 6 * kMinute));
}

TEST(Replay, StartsFromTodaysRequestsAndDrawsItsSteps) {
  const Arguments command{"demo",       "backtest",         "--continuous",
                          "--workload", "shop/api,gateway", "-o"};
  const Doc backtest = run_snug(command + Arguments{"json"}).json()["backtest"];
  const std::vector<Doc>& sizers = backtest.at_path("continuous.sizers").children();
  EXPECT_EQ(sizers.at(0)["sizer"].text(), "current");
  EXPECT_LT(number_at(sizers.at(3), "monthly_cost"), number_at(sizers[0], "monthly_cost"));
  EXPECT_EQ(number_at(sizers[3], "memory_limit_bytes"), number_at(sizers[0], "memory_limit_bytes"));
  EXPECT_THAT(run_snug(command + Arguments{"html"}).output, HasSubstr("steps&"));
  expect_refusal(run_snug({"backtest", "--continuous", "--snapshot",
                           source_path("tests/data/generated-v2.snug")}),
                 {"only summaries"});
}

}  // namespace snug::testbed::replay_test
