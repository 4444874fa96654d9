#include "history/csv/usage_file.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "base/os/clock.h"
#include "base/text.h"
#include "support/error_of.h"
#include "support/temp_folder.h"

namespace snug::history_usage_file_test {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Timestamp kStart = 1'772'323'200;  // 2026-03-01 00:00 UTC
const std::string kHeader = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";

std::string row(Seconds at, const std::string& amounts = "0.25,1000000",
                const std::string& pod = "p", const std::string& container = "c") {
  return fmt::format("{},n,w,{},{},{}\n", kStart + at, pod, container, amounts);
}

std::string rows(Seconds from, Seconds to, Seconds step, const std::string& pod = "p") {
  std::string made;
  for (Seconds at = from; at < to; at += step) made += row(at, "0.25,1000000", pod);
  return made;
}

struct Reading {
  explicit Reading(const std::vector<std::string>& files, Seconds length = 14 * kDay,
                   std::optional<Timestamp> end = {}) {
    const TempFolder folder;
    std::vector<std::string> paths;
    paths.reserve(files.size());
    for (const std::string& file : files) {
      paths.push_back(folder.write(std::to_string(paths.size()), kHeader + file));
    }
    history = read_usage_files(paths, length, end, warnings);
  }

  const Day& day() const { return history.summaries.find({{"n", "w", ""}, "c"})->days.at(0); }
  int cpu_minutes() const {
    int minutes = 0;
    for (const Day& one : history.summaries.find({{"n", "w", ""}, "c"})->days) {
      minutes += one.usage.cpu.minutes();
    }
    return minutes;
  }

  // Of the whole history, and of the container "c".
  std::vector<std::string> holds() const {
    std::vector<std::string> all;
    for (const auto* some :
         {&history.holds, &history.summaries.find({{"n", "w", ""}, "c"})->holds}) {
      for (const Hold& hold : *some) {
        all.push_back(fmt::format("{}: {}", name_of(hold.resource), hold.label));
      }
    }
    return all;
  }

  std::string figures() const {
    std::string text;
    for (const auto& [key, entry] : history.summaries) {
      const Summary summary = *entry.load();
      text += fmt::format("{} {} {}\n", key.text(), summary.origin, summary.pods);
      for (const Period& period : summary.periods) {
        text += fmt::format("{} {} {} {} {}\n", period.observed_minutes, period.cpu_mean,
                            period.cpu_total, period.memory_peak, period.memory_total);
      }
    }
    return text;
  }

  Warnings warnings;
  History history;
};

TEST(UsageFile, SixHoursOfRowsAre360MinutesAtAnyStep) {
  for (const Seconds step : {15, 45, 60, 90, 300, 900, 3600}) {
    const Reading reading({rows(0, 6 * kHour, step)});
    EXPECT_EQ(reading.cpu_minutes(), 360) << step;
    EXPECT_EQ(reading.day().usage.memory.minutes(), 360) << step;
    EXPECT_THAT(reading.warnings.messages, ElementsAre());
  }
}

TEST(UsageFile, CpuIsTheMeanOfAMinuteAndMemoryTheHighestSample) {
  const Reading reading({row(0, "0.1,1000000") + row(20, "0.5,3000001") + row(40, "0.3,2000000")});
  EXPECT_EQ(reading.cpu_minutes(), 1);
  EXPECT_EQ(reading.day().usage.cpu.startup.max, 300);
  EXPECT_EQ(reading.day().usage.memory.peak, 3000001);
  EXPECT_EQ(reading.day().usage.memory.peak_at, kStart + 20);
}

TEST(UsageFile, AGapIsNoDataButALateRowLeavesNone) {
  EXPECT_EQ(Reading({rows(0, kHour, 300) + rows(5 * kHour, 6 * kHour, 300)}).cpu_minutes(), 120);
  EXPECT_EQ(Reading({row(0) + row(59) + row(121) + row(180) + row(240)}).cpu_minutes(), 5);
}

TEST(UsageFile, ALoneRowTakesItsContainersStepOrElseAMinute) {
  EXPECT_EQ(Reading({rows(0, kHour, 300) + row(2 * kHour, "1,1000000", "q")}).cpu_minutes(), 65);
  EXPECT_EQ(Reading({row(0) + row(kHour, "1,1000000", "q")}).cpu_minutes(), 2);
}

TEST(UsageFile, EachPodHasItsOwnStep) {
  EXPECT_EQ(Reading({rows(0, kHour, 60) + rows(kHour, 2 * kHour, 900, "q")}).cpu_minutes(), 120);
}

TEST(UsageFile, RowsHoursApartDoNotPassForHoursOfData) {
  const Reading reading({row(0) + row(6 * kHour)});
  EXPECT_EQ(reading.cpu_minutes(), 120);
  EXPECT_THAT(reading.warnings.messages, ElementsAre(HasSubstr("n/w/c are over an hour apart")));
  EXPECT_THAT(reading.holds(), ElementsAre("CPU: sparse rows", "memory: sparse rows"));
}

TEST(UsageFile, DuplicatesAcrossFilesMergeByTheirMaximum) {
  const Reading reading({row(0, "0.5,1000000"), row(0, "0.25,2000000")});
  EXPECT_EQ(reading.day().usage.cpu.startup.sum, 500);
  EXPECT_EQ(reading.day().usage.memory.levels.sum, 2000000);
}

TEST(UsageFile, AnEmptyCellIsNotZero) {
  const Reading reading({row(0) + row(60, ",1000000") + row(120, ",") + row(180, "0.25,")});
  EXPECT_EQ(reading.cpu_minutes(), 2);
  EXPECT_EQ(reading.day().usage.memory.minutes(), 2);
}

TEST(UsageFile, TheWindowEndsAtTheLastSampleOfAllFilesAndHoldsBothEnds) {
  const Reading reading({rows(0, 2 * kHour + 1, 60), row(0, "1,1000000", "p", "old")}, kHour);
  EXPECT_EQ(reading.history.window.end, kStart + 2 * kHour);
  EXPECT_EQ(reading.cpu_minutes(), 61);
  EXPECT_THAT(reading.warnings.messages, ElementsAre(HasSubstr("No row of n/w/old has a value")));
  EXPECT_EQ(Reading({rows(0, 3 * kHour, 60)}, kHour, kStart + 2 * kHour).cpu_minutes(), 61);
}

TEST(UsageFile, AnEmptyWindowSaysWhereTheRowsAre) {
  EXPECT_THAT(
      error_of([] { return Reading({row(0) + row(60)}, kHour, kStart + kDay); }),
      HasSubstr("is in the window 2026-03-01T23:00:00Z to 2026-03-02T00:00:00Z; the rows run "
                "from 2026-03-01T00:00:00Z to 2026-03-01T00:01:00Z. Change --end"));
}

TEST(UsageFile, AColumnInAnotherUnitIsLeftOutAndHeld) {
  const Reading cpu({row(0, "750,1000000") + row(0, "3,1000000", "p", "other")});
  EXPECT_THAT(cpu.warnings.messages,
              ElementsAre(HasSubstr("n/w/c and 1 other container is left out. Check that it is not "
                                    "in millicores")));
  EXPECT_EQ(cpu.cpu_minutes(), 0);
  EXPECT_EQ(cpu.day().usage.memory.peak, 1000000);
  EXPECT_THAT(cpu.holds(), ElementsAre("CPU: wrong unit"));

  for (const char* amounts : {"0.25,512", "0.25,0.5", "0.25,2e13"}) {
    const Reading memory({row(0, amounts)});
    EXPECT_THAT(memory.warnings.messages, ElementsAre(HasSubstr("memory of n/w/c is left out")));
    EXPECT_EQ(memory.day().usage.memory.minutes(), 0);
    EXPECT_THAT(memory.holds(), ElementsAre("memory: wrong unit"));
  }
  EXPECT_THAT(error_of([] { return Reading({row(0, "750,512")}); }),
              HasSubstr("nothing is left to size"));
}

TEST(UsageFile, OneOfTwoExportsInAnotherUnitSpoilsTheColumn) {
  std::string in_mebibytes;
  for (Seconds at = kHour; at < 2 * kHour; at += kMinute) in_mebibytes += row(at, "0.25,3072");
  for (const Reading& reading : {Reading({rows(0, kHour, 60), in_mebibytes}),
                                 Reading({rows(0, kHour, 60) + in_mebibytes})}) {
    EXPECT_THAT(reading.holds(), ElementsAre("memory: wrong unit"));
  }
}

TEST(UsageFile, AStrayLateRowDoesNotMoveTheWindow) {
  const Seconds today = now() - kStart;
  const std::string two_days = rows(today - 2 * kDay, today, kHour);
  for (const Seconds ahead : {6 * kHour, 6 * kDay, 3650 * kDay}) {
    const Reading reading({two_days + row(today + ahead)}, 2 * kDay);
    EXPECT_EQ(reading.history.window.end, kStart + today - kHour) << ahead;
    EXPECT_THAT(reading.warnings.messages, ElementsAre(HasSubstr("left out 1 row dated")));
    EXPECT_THAT(reading.holds(), ElementsAre());
  }
  const Reading old({rows(-400 * kDay, -398 * kDay, kHour) + row(-300 * kDay)}, 2 * kDay);
  EXPECT_EQ(old.history.window.end, kStart - 398 * kDay - kHour);
}

TEST(UsageFile, AStrayRowWithThePeakHoldsThatResource) {
  const Reading reading({rows(0, 2 * kDay, kHour) + row(30 * kDay, "0.25,9000000")});
  EXPECT_THAT(reading.holds(), ElementsAre("memory: higher stray row"));
}

TEST(UsageFile, RowsATimeZoneAheadCountAndPushNoneOut) {
  const Seconds today = now() - kStart;
  const Reading reading({rows(today - kDay + kHour, today + 9 * kHour, 600)}, kDay);
  EXPECT_THAT(reading.warnings.messages, ElementsAre());
  EXPECT_EQ(reading.history.summaries.begin()->second.load()->origin / kMinute,
            (kStart + today - kDay + kHour) / kMinute);
  EXPECT_GT(reading.history.window.end, kStart + today + 8 * kHour);
}

TEST(UsageFile, AFileThatIsMostlyInTheFutureCarriesNoCut) {
  const Seconds next_year = now() - kStart + 365 * kDay;
  const Reading reading({rows(next_year, next_year + kDay, kHour)});
  EXPECT_EQ(reading.cpu_minutes(), 24 * 60);
  EXPECT_THAT(reading.holds(),
              ElementsAre("CPU: dated in the future", "memory: dated in the future"));
}

TEST(UsageFile, WarnsOfASpellingThatSplitsAContainer) {
  const Reading reading({row(0) + row(60, "1,1000000", "p", "C")});
  EXPECT_THAT(reading.warnings.messages,
              ElementsAre(HasSubstr("would not allow the names of n/w/C.")));
  EXPECT_THAT(reading.holds(), ElementsAre("CPU: split history", "memory: split history"));
}

RC_GTEST_PROP(UsageFile, OrderDuplicatesAndDialectChangeNothing, (std::uint32_t seed)) {
  std::mt19937 random(seed);
  const Seconds step = *rc::gen::element(20, 60, 300);
  const char delimiter = *rc::gen::element(';', '\t', '|');
  const std::string line_end = *rc::gen::element<std::string>("\n", "\r\n", "\r");
  std::string clean;
  std::vector<std::string> saved;
  for (int left = *rc::gen::inRange(1, 80); left > 0; --left) {
    const Seconds at = static_cast<Seconds>(random() % 40) * step;
    const std::string pod = "p" + std::to_string(random() % 3);
    const std::string container = "c" + std::to_string(random() % 2);
    std::string cores = fmt::format("{}.{:02}", random() % 3, random() % 100);
    const std::string bytes = std::to_string(1'000'000 + random() % 1'000'000'000);
    clean += row(at, join(std::array{cores, bytes}, ","), pod, container);

    cores[1] = ',';
    const std::string time =
        random() % 2 == 0 ? format_rfc3339(kStart + at) : std::to_string((kStart + at) * 1000);
    const std::vector<std::string> cells{bytes, '"' + pod + '"', "w", "n", cores, time, container};
    saved.insert(saved.end(), 1 + random() % 3, join(cells, {&delimiter, 1}) + line_end);
  }
  std::ranges::shuffle(saved, random);
  std::string header =
      "Memory Bytes,POD,workload,namespace,cpuCores,Timestamp,container" + line_end;
  std::ranges::replace(header, ',', delimiter);
  const std::span all(saved);
  const Reading messy({header + join(all.first(all.size() / 2 + 1), ""),
                       header + join(all.subspan(all.size() / 2), line_end)});
  RC_ASSERT(messy.figures() == Reading({clean}).figures());
}

}  // namespace snug::history_usage_file_test
