#include "history/prometheus/slots.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

namespace snug::history_slots_test {

using testing::ElementsAre;

std::vector<float> values_of(const Minutes& minutes) {
  const auto values = minutes.within(minutes.begin(), minutes.end());
  return {values.begin(), values.end()};
}

std::vector<float> rates(const std::vector<Sample>& samples,
                         std::vector<Minute>* starts = nullptr) {
  Minutes minutes;
  CounterSlots slots(minutes, 1000, starts);
  slots.add(samples);
  slots.add(samples);  // As after a retry.
  slots.finish();
  return values_of(minutes);
}

TEST(CounterSlots, GivesTheMeanOfEachClockMinute) {
  EXPECT_THAT(rates({{0, 0}, {30'000, 30}, {90'000, 30}, {120'000, 90}}), ElementsAre(500, 1000));
}

TEST(CounterSlots, AResetIsAStartAndNoSpike) {
  std::vector<Minute> starts;
  EXPECT_THAT(rates({{0, 900}, {60'000, 906}, {120'000, 3}, {150'000, NAN}, {180'000, 9}}, &starts),
              ElementsAre(100, Minutes::kNoData, 100));
  EXPECT_THAT(starts, ElementsAre(2));
}

TEST(CounterSlots, AGapIsNoDataButWideSpacingIsData) {
  const auto with_gap = rates({{0, 0}, {60'000, 6}, {1'860'000, 7}, {1'920'000, 13}});
  EXPECT_EQ(std::ranges::count(with_gap, 100), 2);
  EXPECT_EQ(std::ranges::count(with_gap, Minutes::kNoData), 30);
  EXPECT_EQ(std::ranges::count(rates({{0, 0}, {900'000, 90}, {1'800'000, 180}}), 100), 15);
}

TEST(CounterSlots, ARunOfSecondsStillGivesARate) {
  EXPECT_THAT(rates({{10'000, 1}, {25'000, 31}}), ElementsAre(2000));
}

TEST(MemorySlots, TakesTheHighestSampleAndHoldsItToTheNext) {
  PodUsage usage;
  MemorySlots slots(usage, {0, 3600});
  slots.add(std::vector<Sample>{{0, 5}, {20'000, 9}, {40'000, 6}, {180'000, 7}, {190'000, NAN}});
  slots.finish();
  EXPECT_THAT(values_of(usage.minutes.memory), ElementsAre(9, 6, 6, 7));
  EXPECT_THAT(usage.peaks.memory, ElementsAre(DayPeak{0, 9, 20}));
}

TEST(MemorySlots, EachDayHasItsOwnPeakWhichMayStandFromTheDayBefore) {
  PodUsage usage;
  MemorySlots slots(usage, {0, 3 * kDay});
  const auto at = [](Timestamp time, double bytes) { return Sample{time * 1000, bytes}; };
  slots.add(std::vector{at(kDay - 40, 5), at(kDay - 10, 9), at(kDay + 20, 6), at(kDay + 50, 7),
                        at(2 * kDay - 100, 4), at(2 * kDay + 200, 3)});
  EXPECT_THAT(usage.peaks.memory, ElementsAre(DayPeak{0, 9, kDay - 10}, DayPeak{kDay, 7, kDay + 50},
                                              DayPeak{2 * kDay, 4, 2 * kDay - 100}));
}

}  // namespace snug::history_slots_test
