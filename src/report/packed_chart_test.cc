#include "report/packed_chart.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace snug::report_packed_chart_test {

constexpr Timestamp kStart = 1'780'012'800;

// An hour for each value. A negative one is an hour with no data.
Chart chart_of(const std::vector<int>& values) {
  Chart chart{.window = {kStart, kStart + std::ssize(values) * kHour}, .series = {{"peak"}}};
  for (Seconds hour = 0; hour < std::ssize(values); ++hour) {
    const Timestamp start = kStart + hour * kHour;
    if (values[hour] >= 0)
      chart.series[0].points.push_back({start, start + kHour, 1.0 * values[hour]});
  }
  return chart;
}

RC_GTEST_PROP(PackedChart, LosesNoPeakAndFillsNoGap, ()) {
  const auto values = *rc::gen::container<std::vector<int>>(*rc::gen::inRange(1, 800),
                                                            rc::gen::inRange(-300, 1000));
  const PackedChart chart = thinned(packed(chart_of(values)), *rc::gen::inRange(1, 6));
  const PackedChart::Series& series = chart.series.at(0);
  RC_ASSERT(series.peak == std::max(std::ranges::max(values), 0));
  for (Seconds hour = 0; hour < std::ssize(values); ++hour) {
    const Timestamp time = kStart + hour * kHour;
    const double drawn =
        series.peak * series.levels.at((time - chart.start) / chart.step) / PackedChart::kTopLevel;
    const bool is_covered = std::ranges::any_of(
        chart.runs, [&](Window run) { return run.start <= time && time < run.end; });
    RC_ASSERT(drawn + 1e-9 >= values[hour]);
    RC_ASSERT(is_covered == (values[hour] >= 0));
  }
}

TEST(PackedChart, TwoWeeksKeepEveryHour) {
  std::vector<int> values(14 * 24, 100);
  values[5] = 510;
  const PackedChart chart = packed(chart_of(values));
  EXPECT_EQ(chart.step, kHour);
  EXPECT_EQ(chart.size(), values.size());
  const auto& levels = chart.series[0].levels;
  EXPECT_THAT(std::vector(levels.begin() + 4, levels.begin() + 7),
              testing::ElementsAre(50, 255, 50));
}

}  // namespace snug::report_packed_chart_test
