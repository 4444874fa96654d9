#include "history/histogram.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace snug::history_histogram_test {

Distribution distribution_of(const std::vector<float>& minutes) {
  Distribution made;
  made.add(Histogram::of(minutes), 0);
  return made;
}

TEST(Histogram, LeavesOutMinutesWithNoDataButKeepsZero) {
  const Histogram made = Histogram::of(std::vector<float>{-1, 0, -0.0F, 30, -1, 10});
  EXPECT_EQ(made.count, 4);
  EXPECT_EQ(made.min, 0);
  EXPECT_EQ(made.max, 30);
  EXPECT_EQ(made.sum, 40);
  EXPECT_EQ(made.buckets.size(), 3);
}

TEST(Histogram, NoDataGivesAnEmptyDistribution) {
  const Distribution made = distribution_of({-1, -1});
  EXPECT_TRUE(made.empty());
  EXPECT_EQ(made.quantile(0.95), 0);
  EXPECT_EQ(made.mean(), 0);
}

TEST(Histogram, AWholeDayOfOneValueIsExact) {
  const std::vector<float> day(kMinutesPerDay, 123.4F);
  EXPECT_EQ(Histogram::of(day).count, kMinutesPerDay);
  EXPECT_EQ(distribution_of(day).quantile(0.95), 123.4F);
}

TEST(Distribution, MeasuresWhatLiesAboveABound) {
  const Distribution made = distribution_of({100, 100, 100, 500});
  EXPECT_EQ(made.mean(), 200);
  EXPECT_EQ(made.share_above(100), 0.25);
  EXPECT_EQ(made.mean_capped_at(300), 150);
}

TEST(Distribution, AHalfLifeDoublesTheWeightOfLaterDays) {
  Distribution made(2);
  made.add(Histogram::of(std::vector<float>(kMinutesPerDay, 10)), 0);
  made.add(Histogram::of(std::vector<float>(kMinutesPerDay, 40)), 2);
  EXPECT_NEAR(made.mean(), 30, 1e-9);
}

RC_GTEST_PROP(Distribution, QuantilesAreWithinHalfAPercent, (std::uint32_t seed)) {
  std::mt19937 random(seed);
  const double scale = std::pow(10.0, *rc::gen::inRange(-3, 12));
  std::lognormal_distribution<double> values(0, *rc::gen::element(0.01, 0.5, 3.0));
  Distribution pooled;
  std::vector<float> all;
  for (int day = *rc::gen::inRange(0, 3); day >= 0; --day) {
    std::vector<float> minutes(1 + random() % kMinutesPerDay);
    for (float& minute : minutes) minute = static_cast<float>(values(random) * scale);
    pooled.add(Histogram::of(minutes), day);
    all.insert(all.end(), minutes.begin(), minutes.end());
  }
  std::ranges::sort(all);
  for (const double fraction : {0.01, 0.5, 0.95, 0.99, 1.0}) {
    const double exact = all[static_cast<std::size_t>(std::ceil(fraction * all.size())) - 1];
    RC_ASSERT(std::abs(pooled.quantile(fraction) - exact) <= 0.005 * exact);
  }
}

}  // namespace snug::history_histogram_test
