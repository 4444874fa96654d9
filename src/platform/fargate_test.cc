#include "platform/fargate.h"

#include <gtest/gtest.h>

namespace snug {
namespace {

constexpr Bytes kMega = 1'000'000;

// Pairs of requests and `CapacityProvisioned` annotations that AWS and its users have published.
TEST(Fargate, BillsWhatWasObserved) {
  const std::pair<Total, Total> observed[] = {
      {{0, 0}, {250, 512 * kMi}},
      {{250, 256 * kMega}, {250, 512 * kMi}},
      {{200, 768 * kMi}, {250, kGi}},
      {{500, 750 * kMega}, {500, kGi}},
      {{1000, 1750 * kMega}, {1000, 2 * kGi}},
      {{1000, 3750 * kMega}, {1000, 4 * kGi}},
      {{1000, 2500 * kMega}, {1000, 3 * kGi}},
      {{1000, 4 * kGi}, {1000, 5 * kGi}},
      {{2000, 2 * kGi}, {2000, 4 * kGi}},
      {{2000, 3840 * kMi}, {2000, 4 * kGi}},
      {{1000, 8 * kGi}, {2000, 9 * kGi}},
  };
  for (const auto& [request, size] : observed) EXPECT_EQ(billed_size(request), size);
}

TEST(Fargate, ASizeHoldsItsLargestRequestAndNoMore) {
  EXPECT_EQ(fargate_sizes().size(), 74);
  for (const Total& size : fargate_sizes()) {
    const Total full = largest_request(size);
    EXPECT_EQ(billed_size(full), size);
    EXPECT_NE(billed_size({full.cpu + 1, full.memory}), size);
    EXPECT_NE(billed_size({full.cpu, full.memory + 1}), size);
  }
  EXPECT_EQ(billed_size({16'000, 120 * kGi}), std::nullopt);
}

}  // namespace
}  // namespace snug
