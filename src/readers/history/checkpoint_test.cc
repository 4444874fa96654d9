#include "history/checkpoint.h"

#include <gmock/gmock.h>

#include "history/slide.h"

namespace snug::history_checkpoint_test {

using testing::ElementsAre;

constexpr Timestamp kNoon = 1'780'012'800 + 12 * kHour;

std::vector<Kill> kills_of(const Checkpoint& checkpoint, Timestamp start,
                           const Workload& workload = {}) {
  return view_of(checkpoint, {start, start + 14 * kDay}, workload, "app").kills;
}

TEST(Checkpoint, AKillCountsOnceAndForAsLongAsAStatusShowsIt) {
  const Kill kill{kNoon, kGi, "a"};
  Checkpoint checkpoint;
  for (const Timestamp now : {kNoon + kMinute, kNoon + 6 * kMinute}) {
    checkpoint.add_kills(std::array{kill, kill}, {now - kHour, now}, now - 30 * kMinute);
  }
  EXPECT_THAT(kills_of(checkpoint, kNoon), ElementsAre(kill, kill));
  EXPECT_THAT(kills_of(checkpoint, kNoon + kDay), ElementsAre());

  const Timestamp later = kNoon + 20 * kDay;
  const Kill still_shown{.at = later, .pod = "a", .undated = true};
  checkpoint.add_kills(std::array{still_shown}, {later, later + kHour}, later + 15 * kMinute);
  checkpoint.drop_before(later - kDay);
  EXPECT_THAT(kills_of(checkpoint, later), ElementsAre(kill));
}

TEST(Checkpoint, AWitnessedKillCountsUnlessPrometheusOrTheStatusHasIt) {
  const Kill first{kNoon, kGi, "a"};
  const Kill second{kNoon + kHour, kGi, "a"};
  Checkpoint checkpoint;
  checkpoint.add_witnessed(first);
  checkpoint.add_witnessed(first);
  const Pod pod{.meta = {.name = "a"}, .troubles = {{"app", 1, first.at}}};
  EXPECT_THAT(kills_of(checkpoint, kNoon, {.pods = {&pod}}), ElementsAre());
  EXPECT_THAT(kills_of(checkpoint, kNoon), ElementsAre(first));

  checkpoint.add_witnessed(second);
  checkpoint.add_kills(std::array{Kill{kNoon + 40, std::nullopt, "a"}}, {kNoon, kNoon + kDay},
                       kNoon);
  EXPECT_THAT(kills_of(checkpoint, kNoon), ElementsAre(Kill{kNoon + 40, kGi, "a"}, second));
}

TEST(Checkpoint, ACrashLoopStopsGrowingAndKeepsItsHighestLimit) {
  Checkpoint checkpoint;
  for (int i = 0; i < 1100; ++i) checkpoint.add_witnessed({kNoon + i, i == 0 ? kGi : kMi, "a"});
  EXPECT_EQ(checkpoint.witnessed.size(), 1000);
  EXPECT_EQ(checkpoint.witnessed.front().limit, kGi);
  EXPECT_EQ(checkpoint.witnessed.back().at, kNoon + 1099);
}

TEST(Checkpoint, ManyPodsCloseEarlyAndAViewIsCutWhereItCanBe) {
  Checkpoint checkpoint;
  const Window read{kNoon - 2 * kDay, kNoon};
  const auto add_pods = [&](int count) {
    Slide slide(checkpoint.usage, read, midnight_before(kNoon));
    PodUsage pod;
    pod.minutes.cpu.raise(count == 1 ? read.start / kMinute : (kNoon - 12 * kHour) / kMinute,
                          kNoon / kMinute, 50);
    for (int i = 0; i < count; ++i) slide.add(pod_id(std::to_string(i)), pod);
    slide.finish();
    checkpoint.bound_open_minutes(kNoon - 3 * kHour);
  };
  const auto minutes_since = [&](Timestamp start) {
    int minutes = 0;
    for (const Day& day : view_of(checkpoint, {start, kNoon}, {}, "app").days) {
      minutes += day.usage.cpu.minutes();
    }
    return minutes;
  };
  add_pods(1);
  EXPECT_EQ(checkpoint.usage.closed_until, midnight_before(kNoon));
  EXPECT_EQ(minutes_since(kNoon - kHour), 60);
  EXPECT_EQ(minutes_since(kNoon - kDay), 36 * 60);
  add_pods(1500);
  EXPECT_EQ(checkpoint.usage.closed_until, kNoon - 6 * kHour);
  EXPECT_EQ(minutes_since(read.start), 48 * 60);
}

}  // namespace snug::history_checkpoint_test
