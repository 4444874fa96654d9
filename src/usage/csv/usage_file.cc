#include "usage/csv/usage_file.h"

#include <fmt/format.h>

#include <limits>
#include <unordered_map>

#include "base/csv.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "usage/csv/resample.h"
#include "usage/csv/rows.h"

namespace snug {
namespace {

constexpr std::size_t kMaxContainers = 500'000;
constexpr std::size_t kMaxThreads = 4;  // Each may hold the store's budget.
constexpr std::size_t kRowsPerTick = 4096;
// No process fits in less, and next to no container uses more.
constexpr double kLeastLikelyBytes = 64 * kKi;
constexpr double kMostLikelyCores = 500;

// The rows of all files, by container.
class Collection {
 public:
  void read(const std::string& path, Warnings& warnings) {
    Progress progress("Reading " + name_of_file(path), "rows");
    std::size_t rows = 0;
    double most_cores = 0;
    double most_bytes = 0;
    stream_rows(path, warnings, [&](const UsageRow& row) {
      if (++rows % kRowsPerTick == 0) progress.advance(kRowsPerTick);
      if (row.container == "POD") return;  // cAdvisor's name for the pause container.
      const std::size_t number = number_of(row, path);
      store.add(number,
                {std::hash<std::string_view>()(row.pod), row.ms, row.cores * kCore, row.bytes});
      if (row.cores < 0 && row.bytes < 0) return;
      first_samples[number] = std::min(first_samples[number], row.ms / 1000);
      span.start = std::min(span.start, row.ms / 1000);
      span.end = std::max(span.end, row.ms / 1000);
      most_cores = std::max(most_cores, row.cores);
      most_bytes = std::max(most_bytes, row.bytes);
    });
    if (most_cores > kMostLikelyCores) {
      warnings.add(fmt::format("{}: cpu_cores reaches {:g}. Check that it is not in millicores.",
                               name_of_file(path), most_cores));
    }
    if (most_bytes > 0 && most_bytes < kLeastLikelyBytes) {
      warnings.add(
          fmt::format("{}: memory_bytes is at most {:g}. Check that it is not in Mi or Gi.",
                      name_of_file(path), most_bytes));
    }
  }

  SampleStore store;
  std::vector<ContainerKey> keys;
  std::vector<Timestamp> first_samples;                   // For each key.
  Window span{std::numeric_limits<Timestamp>::max(), 0};  // Of the rows that have a value.

 private:
  std::size_t number_of(const UsageRow& row, const std::string& path) {
    name_.assign(row.ns).append(1, '\n').append(row.workload).append(1, '\n').append(row.container);
    const auto [entry, is_new] = numbers_.try_emplace(name_, keys.size());
    if (!is_new) return entry->second;
    if (keys.size() == kMaxContainers) {
      throw Error(
          fmt::format("{} brings the containers to over {}", name_of_file(path), kMaxContainers),
          "Check that the workload column does not hold pods' names, or split the file");
    }
    keys.push_back(
        {{std::string(row.ns), std::string(row.workload), ""}, std::string(row.container)});
    first_samples.push_back(std::numeric_limits<Timestamp>::max());
    return entry->second;
  }

  std::unordered_map<std::string, std::size_t> numbers_;
  std::string name_;
};

std::string text_of(Window window) {
  return format_rfc3339(window.start) + " to " + format_rfc3339(window.end);
}

// "shop/api/app and 2 other containers".
std::string some_of(const std::vector<ContainerKey>& keys) {
  const std::string first = printable(std::ranges::min(keys).text());
  return keys.size() == 1 ? first : first + " and " + count_of(keys.size() - 1, "other container");
}

bool is_kubernetes_name(std::string_view name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == std::string::npos &&
         !name.ends_with('.') && !name.ends_with('-');
}

// A stray capital or full stop splits a container's history in two.
void check_names(const std::vector<ContainerKey>& keys, Warnings& warnings) {
  std::vector<ContainerKey> odd;
  std::ranges::copy_if(keys, std::back_inserter(odd), [](const ContainerKey& key) {
    return !is_kubernetes_name(key.workload.ns) || !is_kubernetes_name(key.workload.name) ||
           !is_kubernetes_name(key.container);
  });
  if (odd.empty()) return;
  warnings.add(
      fmt::format("Kubernetes would not allow the names of {}. Each spelling counts as a container "
                  "of its own, so check for typos.",
                  some_of(odd)));
}

void summarize(const Collection& rows, History& history, Warnings& warnings) {
  struct Result {
    Summary summary;
    bool sparse = false;
  };
  std::vector<Result> results(rows.keys.size());
  parallel_for(results.size(), std::min(core_count(), kMaxThreads), [&](std::size_t index) {
    Resampler resampler(history.window, rows.first_samples[index]);
    rows.store.for_each_pod(index, history.window.start * 1000, history.window.end * 1000 + 999,
                            [&](auto samples) { resampler.add_pod(samples); });
    results[index] = {resampler.finish(), resampler.is_sparse()};
  });

  std::vector<ContainerKey> absent;
  std::vector<ContainerKey> sparse;
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (results[index].summary.days.empty()) {
      absent.push_back(rows.keys[index]);
      continue;
    }
    if (results[index].sparse) sparse.push_back(rows.keys[index]);
    history.summaries[rows.keys[index]] = std::move(results[index].summary);
  }
  if (!absent.empty() && !history.summaries.empty()) {
    warnings.add(
        fmt::format("No row of {} has a value from {}. --history and --end set that window.",
                    some_of(absent), text_of(history.window)));
  }
  if (!sparse.empty()) {
    warnings.add(fmt::format(
        "The rows of {} are over an hour apart. Each counts as one hour, and peaks may be missed.",
        some_of(sparse)));
  }
}

}  // namespace

History read_usage_files(const std::vector<std::string>& paths, Seconds history,
                         std::optional<Timestamp> end, Warnings& warnings) {
  Collection rows;
  std::vector<std::string> names;
  for (const std::string& path : paths) {
    if (has(names, name_of_file(path))) continue;  // Standard input cannot be read twice.
    names.push_back(name_of_file(path));
    rows.read(path, warnings);
  }
  History made{.source = join(names, ", ")};
  if (rows.span.start > rows.span.end) {
    throw Error("no row of " + made.source + " has a CPU or memory value", "Export it again");
  }
  made.window.end = end.value_or(rows.span.end);
  made.window.start = std::max<Timestamp>(made.window.end - history, 0);
  check_names(rows.keys, warnings);
  summarize(rows, made, warnings);
  if (made.summaries.empty()) {
    throw Error(fmt::format("no row of {} is in the window {}; the rows run from {}", made.source,
                            text_of(made.window), text_of(rows.span)),
                "Change --end or --history");
  }
  return made;
}

}  // namespace snug
