#include "sizing/rounding.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace snug::sizing_rounding_test {

TEST(Rounding, StepsGrowWithTheSize) {
  EXPECT_EQ(up_to_step(Resource::kCpu, 7), 7);
  EXPECT_EQ(up_to_step(Resource::kCpu, 41), 45);
  EXPECT_EQ(up_to_step(Resource::kCpu, 402), 425);
  EXPECT_EQ(up_to_step(Resource::kCpu, 1201), 1300);
  EXPECT_EQ(up_to_step(Resource::kMemory, 77 * kMi), 80 * kMi);
  EXPECT_EQ(up_to_step(Resource::kMemory, 1081 * kMi), 1152 * kMi);
}

TEST(Rounding, GoesDownOnlyIntoTheMargin) {
  EXPECT_EQ(nearest_step(Resource::kCpu, 402, 390), 400);
  EXPECT_EQ(nearest_step(Resource::kCpu, 402, 401), 425);
}

RC_GTEST_PROP(Rounding, IsNeverBelowTheUsageAndAStepStaysOne, ()) {
  const Resource which = *rc::gen::element(Resource::kCpu, Resource::kMemory);
  const std::int64_t unit = which == Resource::kCpu ? 1 : kMi;
  const std::int64_t least = *rc::gen::resize(100, rc::gen::inRange(1, 50'000)) * unit;
  const double wanted = static_cast<double>(least) * 1.05;
  const std::int64_t step = nearest_step(which, wanted, static_cast<double>(least));
  RC_ASSERT(step >= least);
  RC_ASSERT(static_cast<double>(step) <= 1.25 * wanted + static_cast<double>(unit));
  RC_ASSERT(up_to_step(which, step) == step);
}

}  // namespace snug::sizing_rounding_test
