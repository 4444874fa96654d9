#include "history/sliding_summary.h"

#include <gmock/gmock.h>

#include <random>

#include "cluster/snapshot/snapshot.h"
#include "history/fold.h"
#include "history/prometheus/slots.h"
#include "history/slide.h"
#include "support/error_of.h"

namespace snug::history_sliding_summary_test {

constexpr Timestamp kMidnight = 1'780'012'800;

// Up to four days of pods that come and go, pause and restart, by preference around midnight.
struct Past {
  explicit Past(unsigned seed) : random(seed) {
    window.start = kMidnight + below(kDay);
    window.end = window.start + kDay + below(2 * kDay);
    for (std::int64_t left = 1 + below(6); left > 0; --left) pods[PodId{random()}] = new_pod();
  }

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random() % bound); }

  Minute any_minute() {
    const Minute any = (window.start + below(window.end - window.start)) / kMinute;
    const Minute near_midnight = any - any % kMinutesPerDay + below(16) - 8;
    return std::clamp(below(2) == 0 ? any : near_midnight, window.start / kMinute,
                      window.end / kMinute);
  }

  PodUsage new_pod() {
    const Minute first = any_minute();
    const Minute end = std::min(first + 1 + below(below(3) == 0 ? 12 : 4000), window.end / kMinute);
    const Minute pause = any_minute();
    const Minute resume = pause + below(2) * below(2000);
    const std::int64_t size = 1 + below(900);
    const bool has_cpu = below(8) != 0;
    PodUsage pod{.restarts = {any_minute()}};
    for (Minute at = first; at < end; ++at) {
      if (at >= pause && at < resume) continue;
      if (has_cpu) pod.minutes.cpu.raise(at, static_cast<float>(below(size * 8)) / 8);
      pod.add_sample(Resource::kMemory, at * kMinute + below(60), size * kMi + below(kGi), at + 1);
      pod.cfs_periods.raise(at, 600);
      pod.cfs_throttled.raise(at, static_cast<float>(below(600)));
    }
    if (first < pause && pause < end) {
      pod.marks = {below(4 * kGi), {}, below(4 * kGi), below(9) == 0};
      if (below(2) == 0) pod.marks.unreclaimable = below(2 * kGi);
    }
    return pod;
  }

  Summary at_once() const {
    Fold fold(window);
    for (const auto& [id, pod] : pods) fold.add(id, pod);
    return fold.finish();
  }

  Summary between(Timestamp from, Timestamp to) const {
    Fold fold({window.start, std::min(to, window.end)});
    for (const auto& [id, pod] : pods) fold.add(id, pod.part(from / kMinute, to / kMinute));
    return fold.finish();
  }

  // What a read at `now` gives, without the peaks that lie ahead.
  void feed(auto& sliding, Timestamp from, Timestamp now) const {
    for (const auto& [id, pod] : pods) {
      PodUsage read = pod.part(from / kMinute, now / kMinute);
      std::erase_if(read.peaks.memory, [&](const DayPeak& peak) { return peak.at >= now; });
      sliding.add(id, read);
    }
  }

  std::mt19937_64 random;
  Window window;
  std::map<PodId, PodUsage> pods;
};

// The same in every bit, but for the rounding of periods' means.
void expect_same(Summary got, const Summary& wanted) {
  ASSERT_EQ(got.periods.size(), wanted.periods.size());
  for (std::size_t i = 0; i < got.periods.size(); ++i) {
    for (const auto mean :
         {&Period::cpu_mean, &Period::cpu_total, &Period::memory_total, &Period::replicas}) {
      ASSERT_NEAR(got.periods[i].*mean, wanted.periods[i].*mean, 1e-5 * wanted.periods[i].*mean);
      got.periods[i].*mean = wanted.periods[i].*mean;
    }
  }
  EXPECT_TRUE(got.periods == wanted.periods);
  ASSERT_EQ(got.days.size(), wanted.days.size());
  for (std::size_t i = 0; i < got.days.size(); ++i) {
    EXPECT_TRUE(got.days[i].usage == wanted.days[i].usage) << "day " << i;
    EXPECT_TRUE(got.days[i].pods == wanted.days[i].pods) << "day " << i;
  }
  EXPECT_TRUE(got == wanted);
}

void for_each_past(const std::function<void(Past&)>& check) {
  for (unsigned seed = 1; seed <= 40 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Past past(seed);
    check(past);
  }
}

TEST(Summary, MergingDailySummariesInAnyOrderEqualsFoldingAtOnce) {
  for_each_past([](Past& past) {
    std::vector<Summary> days;
    for (Timestamp day = kMidnight; day <= past.window.end; day += kDay) {
      days.insert(days.begin() + past.below(std::ssize(days) + 1), past.between(day, day + kDay));
    }
    Summary merged;
    for (const Summary& day : days) merged.merge(day);
    expect_same(merged, past.at_once());
  });
}

TEST(Summary, DroppingTheOldestDayEqualsNeverHavingHadIt) {
  for_each_past([](Past& past) {
    for (Summary summary = past.at_once(); !summary.days.empty();) {
      const Timestamp next = summary.days.front().start + kDay;
      summary.drop_oldest_day();
      expect_same(summary, past.between(next, past.window.end + kDay));
    }
  });
}

TEST(Summary, MergingWithinADayLosesNoMinutePodOrPeak) {
  for_each_past([](Past& past) {
    const Timestamp cut = past.any_minute() * kMinute;
    Summary merged = past.between(cut, past.window.end + kDay);
    merged.merge(past.between(0, cut));
    const Summary whole = past.at_once();
    EXPECT_EQ(merged.pods, whole.pods);
    EXPECT_EQ(merged.last_pods_since, whole.last_pods_since);
    EXPECT_EQ(merged.startup_peak, whole.startup_peak);
    EXPECT_EQ(merged.marks, whole.marks);
    ASSERT_EQ(merged.periods.size(), whole.periods.size());
    ASSERT_EQ(merged.days.size(), whole.days.size());
    for (std::size_t i = 0; i < whole.days.size(); ++i) {
      const auto& [cpu, memory] = merged.days[i].usage;
      EXPECT_TRUE(cpu.levels.is_consistent() && memory.levels.is_consistent());
      EXPECT_EQ(cpu.levels.count, whole.days[i].usage.cpu.levels.count);
      EXPECT_EQ(cpu.startup.count, whole.days[i].usage.cpu.startup.count);
      EXPECT_EQ(memory.levels.sum, whole.days[i].usage.memory.levels.sum);
      EXPECT_EQ(memory.peak, whole.days[i].usage.memory.peak);
      EXPECT_EQ(merged.days[i].runs, whole.days[i].runs);
    }
  });
}

TEST(Summary, RefusesToCountATimeTwice) {
  const Summary once = Past(1).at_once();
  Summary twice = once;
  EXPECT_THROW(twice.merge(once), std::invalid_argument);
  EXPECT_TRUE(twice == once);
}

TEST(Summary, AKillThatIsReadAgainCountsOnceAndLeavesWithItsDay) {
  const Kill first{kMidnight - kHour, kGi, "a"};
  const Kill second{kMidnight + kHour, kGi, "a"};
  const Kill still_shown{.at = kMidnight + 2 * kHour, .limit = kGi, .pod = "a", .undated = true};
  Summary summary{.read_until = kMidnight, .kills = {first, first}};
  summary.merge({.read_until = kMidnight + kHour, .kills = {first, second}});
  summary.merge({.read_until = kMidnight + 3 * kHour, .kills = {still_shown}});
  EXPECT_THAT(summary.kills, testing::ElementsAre(first, first, second));
  summary.drop_before(kMidnight);
  EXPECT_THAT(summary.kills, testing::ElementsAre(second));
}

TEST(SlidingSummary, FoldingInSeveralGoesWithSavesBetweenEqualsOne) {
  for_each_past([](Past& past) {
    SlidingSummary sliding{.since = past.window.start};
    for (Timestamp now = past.window.start; now < past.window.end;) {
      const Timestamp from = now - past.below(20) * kMinute;
      now = std::min(past.below(2) == 0 ? now + past.below(kDay)
                                        : midnight_before(now) + kDay + past.below(600) - 300,
                     past.window.end);
      past.feed(sliding, from, now);
      sliding.close(midnight_before(now - 20 * kMinute));
      const SlidingSummary loaded = decode_checkpoint(encode_checkpoint({sliding}), "x").usage;
      ASSERT_TRUE(loaded == sliding);
      sliding = loaded;
    }
    expect_same(sliding.summary(past.window.end), past.at_once());
  });
}

void slide(const Past& past, SlidingSummary& sliding, Window taken) {
  Slide one(sliding, taken, midnight_before(taken.end - kHour));
  past.feed(one, taken.start, taken.end);
  one.finish();
}

TEST(Slide, ReadsOfAnyLengthThatOverlapEqualOne) {
  for_each_past([](Past& past) {
    SlidingSummary sliding;
    for (Timestamp now = past.window.start; now < past.window.end;) {
      const Timestamp from = std::max(past.window.start, now - past.below(30) * kMinute);
      now = std::min(now + past.below(past.below(2) == 0 ? 5 * kHour : 3 * kDay), past.window.end);
      slide(past, sliding, {from, now});
      sliding = decode_checkpoint(encode_checkpoint({sliding}), "x").usage;
    }
    expect_same(sliding.summary(past.window.end), past.at_once());
    for (const auto& entry : sliding.open) EXPECT_GT(entry.first.first, past.window.end - 2 * kDay);
  });
}

TEST(Slide, AReadFromFurtherBackAddsEachMinuteOnce) {
  for_each_past([](Past& past) {
    SlidingSummary sliding;
    slide(past, sliding, {past.any_minute() * kMinute, past.window.end});
    slide(past, sliding, past.window);
    slide(past, sliding, past.window);
    const Summary got = sliding.summary(past.window.end);
    const Summary wanted = past.at_once();
    ASSERT_EQ(got.days.size(), wanted.days.size());
    for (std::size_t i = 0; i < got.days.size(); ++i) {
      EXPECT_EQ(got.days[i].usage.memory.peak, wanted.days[i].usage.memory.peak);
      EXPECT_EQ(got.days[i].usage.memory.minutes(), wanted.days[i].usage.memory.minutes());
      EXPECT_EQ(got.days[i].usage.cpu.minutes(), wanted.days[i].usage.cpu.minutes());
    }
  });
}

TEST(Slide, APeakCountsThoughItsDayIsClosedOrHasNoMinutes) {
  const auto peak_after = [](SlidingSummary& sliding, Timestamp peak_at, Bytes peak) {
    PodUsage pod;
    pod.add_sample(Resource::kMemory, kMidnight + 5 * kHour, kMi, 0);
    pod.raise_peak(Resource::kMemory, peak_at, static_cast<double>(peak));
    Slide one(sliding, {kMidnight - 9 * kDay, kMidnight + 6 * kHour}, kMidnight);
    one.add(pod_id("a"), pod);
    one.finish();
    return sliding.summary(kMidnight + kDay).days.at(0).usage.memory.peak;
  };
  SlidingSummary sliding;
  EXPECT_EQ(peak_after(sliding, kMidnight - 5 * kDay, kGi), kGi);
  sliding.close(kMidnight + kDay);
  EXPECT_EQ(peak_after(sliding, kMidnight + kHour, 2 * kGi), 2 * kGi);
}

// Scrapes every 40 seconds, of which a read sees those from `from` to `to`.
PodUsage scraped(Timestamp from, Timestamp to) {
  std::vector<Sample> cpu;
  std::vector<Sample> memory;
  double used = 0;
  for (Timestamp at = kMidnight - 3 * kMinute; at <= to; at += 40) {
    used += 5.0 * static_cast<double>(1 + at / 40 % 7);
    if (at < from) continue;
    cpu.push_back({at * 1000, used});
    memory.push_back({at * 1000, 1e9 + static_cast<double>(at % 1009)});
  }
  PodUsage pod;
  CounterSlots rates(pod.minutes.cpu, kCore, &pod.restarts);
  MemorySlots levels(pod, {from, to});
  rates.add(cpu);
  rates.finish();
  levels.add(memory);
  levels.finish();
  return pod;
}

TEST(SlidingSummary, RefreshesOfRawSamplesKeepRatesAndStartUpAcrossMidnight) {
  const Window window{kMidnight - kHour + 17, kMidnight + 2 * kHour + 17};
  SlidingSummary sliding{.since = window.start};
  for (Timestamp now = window.start; now <= window.end; now += 5 * kMinute) {
    const Timestamp from = now - 7 * kMinute;
    sliding.add(pod_id("a"), scraped(from - 10 * kMinute, now).part(from / kMinute));
    sliding.close(midnight_before(from));
  }
  Fold fold(window);
  fold.add(pod_id("a"), scraped(window.start, window.end));
  const Summary summary = sliding.summary(window.end);
  expect_same(summary, fold.finish());
  EXPECT_EQ(summary.days.at(1).usage.cpu.startup.count, 2);
}

TEST(SlidingSummary, StopsGrowingWhilePodsComeAndGo) {
  SlidingSummary sliding{.since = kMidnight};
  for (int hour = 0; hour < 24 * 8; ++hour) {
    const Timestamp from = kMidnight + hour * kHour;
    PodUsage pod{.restarts = {from / kMinute + 58}, .marks = {.read_failed = hour == 0}};
    pod.add_sample(Resource::kMemory, from, kGi, (from + kHour) / kMinute);
    sliding.add(pod_id(std::to_string(hour)), pod);
    sliding.close(from + 30 * kMinute);
    sliding.closed.drop_before(from - 2 * kDay);
    ASSERT_LE(sliding.open.size(), 3);
  }
  const Summary summary = sliding.summary(kMidnight + 8 * kDay);
  EXPECT_EQ(summary.pods, 3 * 24);
  EXPECT_EQ(summary.periods.size(), 3 * 24 - 3 + 3 * 12);
  EXPECT_EQ(summary.days.back().usage.memory.minutes(), kMinutesPerDay);
  EXPECT_FALSE(summary.marks.read_failed);
}

TEST(Checkpoint, NamesForeignDamagedAndUnsoundBytes) {
  const auto error_in = [](const std::string& bytes) {
    return error_of([&] { decode_checkpoint(bytes, "x"); });
  };
  SlidingSummary sliding;
  sliding.add({}, scraped(0, kMidnight + kHour));
  EXPECT_THAT(error_in(encode_snapshot({})), testing::HasSubstr("x is not a snug checkpoint"));
  EXPECT_THAT(error_in(encode_checkpoint({sliding}).substr(0, 40)), testing::HasSubstr("or cut"));
  sliding.closed_until = kMidnight;
  EXPECT_THAT(error_in(encode_checkpoint({sliding})), testing::HasSubstr("outside their day"));
}

// Saved summaries hold these, so they must never change.
TEST(PodId, IsTheNamesCrc64) { EXPECT_EQ(pod_id("123456789"), PodId{0x995DC9BBDF1939FA}); }

}  // namespace snug::history_sliding_summary_test
