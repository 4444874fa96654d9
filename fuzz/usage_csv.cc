// The input is a usage file. If it is read at all, it must read like a clean file of its rows.

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/os/files.h"
#include "base/text.h"
#include "history/csv/rows.h"
#include "history/csv/usage_file.h"
#include "targets.h"

namespace snug::fuzz {
namespace {

// A file in memory, whose path holds until the next call.
std::string path_holding(std::string_view bytes) {
  static File file;
  file.reset(fdopen(memfd_create("usage", MFD_CLOEXEC), "w"));
  if (!bytes.empty()) std::fwrite(bytes.data(), 1, bytes.size(), file.get());
  std::fflush(file.get());
  return fmt::format("/proc/self/fd/{}", fileno(file.get()));
}

// One line a row. Each name becomes its hash, which needs no quotes.
std::vector<std::string> clean_rows(std::string_view file, double& last_bytes) {
  const auto amount = [](double value) { return value < 0 ? "" : fmt::format("{:.17e}", value); };
  const std::hash<std::string_view> hash;
  std::vector<std::string> lines;
  std::int64_t last_ms = 0;
  Warnings warnings;
  stream_rows(path_holding(file), warnings, [&](const UsageRow& row) {
    promise(row.ms >= 0 && std::isfinite(row.cores) && row.bytes <= kMaxAmount, "a row is sound");
    if (row.container == "POD") return;
    if (row.ms > last_ms && std::max(row.cores, row.bytes) >= 0) {
      last_ms = row.ms;
      last_bytes = row.bytes;
    }
    std::string time = format_rfc3339(row.ms / 1000);
    time.insert(time.size() - 1, fmt::format(".{:03}", row.ms % 1000));
    lines.push_back(fmt::format("{},{},{},{},{},{},{}\n", time, hash(row.ns), hash(row.workload),
                                hash(row.pod), hash(row.container), amount(row.cores),
                                amount(row.bytes)));
  });
  return lines;
}

// For each day of each container: its memory peak and its counts of minutes.
std::vector<std::tuple<Bytes, int, int>> days_in(std::string_view file, Warnings& warnings) {
  const History history = read_usage_files({path_holding(file)}, 2 * kDay, {}, warnings);
  for (const std::string& message : warnings.messages) {
    promise(message == printable(message), "a warning cannot steer a terminal");
  }
  std::vector<std::tuple<Bytes, int, int>> days;
  for (const auto& [key, entry] : history.summaries) {
    const SummaryPointer summary = entry.load();
    for (const Day& day : summary->days) {
      promise(day.usage.cpu.levels.is_consistent() && day.usage.memory.levels.is_consistent(),
              "a day adds up");
      days.emplace_back(day.usage.memory.peak, day.usage.memory.minutes(), day.usage.cpu.minutes());
    }
  }
  std::ranges::sort(days);
  return days;
}

}  // namespace

void usage_csv(std::string_view input) {
  std::vector<std::string> rows;
  std::vector<std::tuple<Bytes, int, int>> days;
  double last_bytes = 0;
  Warnings warnings;
  try {
    rows = clean_rows(input, last_bytes);
    days = days_in(input, warnings);
  } catch (const Error& error) {
    promise(contains(error.what(), "/proc/self/fd/"), "an error names the file");
    promise(error.what() == printable(error.what()), "an error cannot steer a terminal");
    return;
  }
  promise(std::get<0>(days.back()) >= std::floor(last_bytes) ||
              contains(join(warnings.messages, " "), "left out"),
          "the last row is not above the peak, unless it is said to be left out");
  std::ranges::reverse(rows);
  const std::string header = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  promise(days_in(header + join(rows, ""), warnings) == days,
          "a clean file in another order reads alike");
}

}  // namespace snug::fuzz
