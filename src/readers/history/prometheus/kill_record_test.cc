#include "history/prometheus/kill_record.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <optional>

namespace snug::history_kill_record_test {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::SizeIs;
using enum KillRecord::Signal;

constexpr Timestamp kStart = 20'000 * kDay;
constexpr Window kWindow{kStart, kStart + kDay};

using Value = std::optional<double>;

class KillRecordTest : public testing::Test {
 protected:
  // Scrapes a series each minute. `value` takes the minute, and gives nothing where it is absent.
  void scrape(KillRecord::Signal signal, const std::function<Value(int)>& value,
              const Labels& labels = {}) {
    for (int minute = 0; minute <= kDay / kMinute; ++minute) {
      const Value own = value(minute);
      if (own && !is_missed(minute)) {
        record.track(signal, labels).add({at(minute) * 1000, *own});
      }
    }
  }

  static Timestamp at(int minute) { return kStart + minute * kMinute; }
  static Value when(bool is_there, double value = 1) { return is_there ? Value(value) : Value(); }
  std::vector<Kill> kills() const { return record.kills("pod", kWindow); }
  std::vector<int> minutes() const {
    std::vector<int> all;
    for (const Kill& kill : kills()) all.push_back(static_cast<int>((kill.at - kStart) / kMinute));
    return all;
  }

  KillRecord record;
  std::function<bool(int)> is_missed = [](int) { return false; };
};

TEST_F(KillRecordTest, ScrapeGapsDoNotRepeatAnOldKill) {
  is_missed = [](int minute) { return minute % 300 > 240; };
  scrape(kLastKilled, [](int) { return 1; });
  scrape(kRestarts, [](int) { return 1; });
  EXPECT_THAT(kills(), ElementsAre(Field(&Kill::undated, true)));

  scrape(kLastEnd, [](int) { return kStart - 30 * kDay; });
  ASSERT_THAT(kills(), ElementsAre(Field(&Kill::undated, false)));
  EXPECT_EQ(kills()[0].at, kStart - 30 * kDay);
}

TEST_F(KillRecordTest, NorDoesAnotherReporter) {
  for (const int part : {0, 1, 2}) {
    const Labels reporter{{{"instance", std::to_string(part)}}};
    const auto is_up = [&](int minute) { return part == 2 || minute / 700 == part; };
    scrape(
        kLastKilled, [&](int minute) { return when(is_up(minute) && minute >= 100); }, reporter);
    scrape(
        kRestarts, [&](int minute) { return when(is_up(minute), minute >= 100); }, reporter);
  }
  EXPECT_THAT(minutes(), ElementsAre(100));
}

TEST_F(KillRecordTest, AKillAndItsRestartAfterABackOffAreOne) {
  scrape(kKilled, [](int minute) { return when(minute == 100); });
  scrape(kLastKilled, [](int minute) { return when(minute > 100); });
  scrape(kRestarts, [](int minute) { return 7 + (minute >= 105) + (minute >= 900); });
  EXPECT_THAT(minutes(), ElementsAre(100, 900));
}

TEST_F(KillRecordTest, ALoopCountsEveryKillThoughTheyComeFasterThanScrapes) {
  const auto laps = [](int minute) { return std::clamp(minute - 99, 0, 10); };
  scrape(kLastKilled, [](int minute) { return when(minute >= 100); });
  scrape(kRestarts, [&](int minute) { return 2 * laps(minute); });
  EXPECT_THAT(kills(), SizeIs(20));

  scrape(kLastEnd, [&](int minute) { return when(minute >= 100, at(99 + laps(minute)) - 5); });
  EXPECT_THAT(kills(), SizeIs(20));
  EXPECT_EQ(kills().front().at, at(100) - 5);
}

TEST_F(KillRecordTest, ACrashBetweenTwoKillsIsNoKill) {
  scrape(kLastKilled, [](int minute) { return when(minute >= 100 && minute / 3 != 35); });
  scrape(kRestarts, [](int minute) { return (minute >= 100) + (minute >= 105) + (minute >= 108); });
  EXPECT_THAT(minutes(), ElementsAre(100, 108));
}

TEST_F(KillRecordTest, OfTheRestartsInAGapOnlyTheLastIsKnownToBeAKill) {
  is_missed = [](int minute) { return minute > 100 && minute < 400; };
  scrape(kLastKilled, [](int minute) { return when(minute >= 300); });
  scrape(kRestarts, [](int minute) { return minute >= 300 ? 9 : 0; });
  EXPECT_THAT(kills(), ElementsAre(Field(&Kill::undated, true)));
}

TEST_F(KillRecordTest, AKillHasTheLimitFromBeforeTheResizeThatAnsweredIt) {
  scrape(kLastKilled, [](int minute) { return when(minute >= 100); });
  scrape(kRestarts, [](int minute) { return (minute >= 100) + (minute >= 500); });
  scrape(kLimit, [](int minute) { return minute >= 100 ? 400 * kMi : 170 * kMi; });
  EXPECT_THAT(kills(), ElementsAre(Field(&Kill::limit, 170 * kMi), Field(&Kill::limit, 400 * kMi)));
}

TEST_F(KillRecordTest, PodsOfOneNameAreKilledOneByOne) {
  for (const char* label : {"uid", "instance"}) {
    record = {};
    for (const int pod : {0, 1}) {
      const Labels labels{{{label, std::to_string(pod)}}};
      const auto runs = [&](int minute) { return minute / 700 == pod; };
      const auto killed = [&](int minute) { return runs(minute) && minute % 700 >= 100; };
      scrape(
          kLastKilled, [&](int minute) { return when(killed(minute)); }, labels);
      scrape(
          kRestarts, [&](int minute) { return when(runs(minute), killed(minute)); }, labels);
    }
    EXPECT_THAT(minutes(), ElementsAre(100, 800)) << label;
  }
}

TEST_F(KillRecordTest, KilledChildrenCountThroughAKubeletsRestart) {
  scrape(kOomEvents, [](int) { return 0; });
  EXPECT_THAT(kills(), IsEmpty());
  record = {};
  scrape(kOomEvents, [](int minute) { return minute < 700 ? 2 * (minute >= 100) : minute >= 900; });
  scrape(kLimit, [](int) { return kGi; });
  EXPECT_THAT(minutes(), ElementsAre(100, 100, 900));
  EXPECT_THAT(kills(), Each(Field(&Kill::of_child, true)));
  EXPECT_THAT(kills(), Each(Field(&Kill::limit, kGi)));
}

TEST_F(KillRecordTest, AKillThatBothReportCountsOnce) {
  scrape(kOomEvents, [](int minute) { return when(minute <= 100, minute == 100 ? 5 : 0); });
  EXPECT_THAT(kills(), ElementsAre(Field(&Kill::of_child, false)));
  scrape(kLastKilled, [](int minute) { return when(minute > 100); });
  scrape(kRestarts, [](int minute) { return minute > 100; });
  EXPECT_THAT(minutes(), ElementsAre(101));
}

}  // namespace snug::history_kill_record_test
