#include "history/csv/usage_file.h"

#include <fmt/format.h>

#include <map>
#include <unordered_map>

#include "base/os/progress.h"
#include "base/os/spool_file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "history/csv/amounts.h"
#include "history/csv/resample.h"
#include "history/csv/row_times.h"
#include "history/csv/rows.h"
#include "history/csv/units.h"

namespace snug {
namespace {

constexpr std::size_t kMaxContainers = 500'000;
constexpr std::size_t kMaxThreads = 4;  // Each may hold the store's budget.
constexpr std::size_t kRowsPerTick = 4096;
constexpr double kRounding = 1.001;  // A summary holds floats.

std::string text_of(Window window) {
  return format_rfc3339(window.start) + " to " + format_rfc3339(window.end);
}

// "shop/api/app and 2 other containers".
std::string some_of(const std::vector<ContainerKey>& keys) {
  const std::string first = printable(std::ranges::min(keys).text());
  return keys.size() == 1 ? first : first + " and " + count_of(keys.size() - 1, "other container");
}

// The rows of all files, by container.
class Collection {
 public:
  explicit Collection(const Env& env) : times(env.now()), env_(env) {}

  void read(const std::string& path, Warnings& warnings) {
    Progress progress(env_.progress, "Reading " + name_of_file(path), "rows");
    std::size_t rows = 0;
    UnitCheck units;
    stream_rows(path, warnings, [&](const UsageRow& row) {
      if (++rows % kRowsPerTick == 0) progress.advance(kRowsPerTick);
      if (row.container == "POD") return;  // cAdvisor's name for the pause container.
      const std::size_t number = number_of(row, path);
      store.add(number, {static_cast<std::uint64_t>(pod_id(row.pod)), row.ms, row.cores * kCore,
                         row.bytes});
      if (row.cores < 0 && row.bytes < 0) return;
      times.add(row.ms / 1000);
      units.add(number, row);
    });
    for (const WrongUnit& wrong : units.finish()) leave_out(wrong, name_of_file(path), warnings);
  }

  SampleStore store;
  std::vector<ContainerKey> keys;
  RowTimes times;  // Of the rows that have a value.
  // By the key's number: why a resource's values are left out.
  std::map<std::size_t, PerResource<std::string>> wrong_units;

 private:
  void leave_out(const WrongUnit& wrong, const std::string& file, Warnings& warnings) {
    std::vector<ContainerKey> affected;
    for (const std::size_t number : wrong.containers) affected.push_back(keys[number]);
    const std::string text =
        fmt::format("{}: {}, so the {} of {} is left out. {}", file, wrong.sign,
                    name_of(wrong.resource), some_of(affected), wrong.next_step);
    warnings.add(text + ".");
    for (const std::size_t number : wrong.containers) wrong_units[number][wrong.resource] = text;
  }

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
    return entry->second;
  }

  std::unordered_map<std::string, std::size_t> numbers_;
  std::string name_;
  const Env& env_;
};

bool is_kubernetes_name(std::string_view name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == std::string::npos &&
         !name.ends_with('.') && !name.ends_with('-');
}

// The same for all spellings that a stray capital, space or full stop makes of a key.
std::string loose_name(const ContainerKey& key) {
  return letters_of(key.workload.ns) + "/" + letters_of(key.workload.name) + "/" +
         letters_of(key.container);
}

// A typo splits a container's history in two, and either part may have the peak.
void check_names(const std::vector<ContainerKey>& keys, History& history, Warnings& warnings) {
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
  std::map<std::string, ContainerKey> typos;
  for (const ContainerKey& key : odd) typos.try_emplace(loose_name(key), key);
  for (const auto& [key, entry] : history.summaries) {
    const auto typo = typos.find(loose_name(key));
    if (typo == typos.end() || typo->second == key) continue;
    hold_all(history.summaries[key].holds, "split history",
             fmt::format("Some of its rows may be under the name {}. Give them one spelling.",
                         printable(typo->second.text())));
  }
}

// A row after the window may have a wrong date and true values.
void hold_for_strays(const Collection& rows, std::size_t index, Window window, Summary& summary) {
  PerResource<double> late;
  const auto note_peaks = [&](std::span<const RowSample> samples) {
    for (const RowSample& sample : samples) {
      late = {std::max(late.cpu, sample.millicores), std::max(late.memory, sample.bytes)};
    }
  };
  rows.store.for_each_pod(index, (window.end + 1) * 1000, INT64_MAX, note_peaks);
  PerResource<double> seen;
  for (const Period& period : summary.periods) {
    seen.cpu = std::max<double>(seen.cpu, period.cpu_peak);
    seen.memory = std::max<double>(seen.memory, period.memory_peak);
  }
  for (const Resource which : kResources) {
    if (late[which] <= seen[which] * kRounding) continue;
    summary.holds.push_back(
        {which, "higher stray row",
         fmt::format("A row that was left out for its date has more {} than any other. Correct "
                     "its time, or remove it.",
                     name_of(which))});
  }
}

struct Result {
  Summary summary;
  bool sparse = false;
};

Result resample(const Collection& rows, std::size_t index, Window window,
                const OnPodUsage& on_usage) {
  const auto found = rows.wrong_units.find(index);
  const auto wrong = found == rows.wrong_units.end() ? PerResource<std::string>() : found->second;
  Resampler resampler(window, [&](const PodUsage& pod) {
    if (on_usage) on_usage(rows.keys[index], pod);
  });
  rows.store.for_each_pod(index, window.start * 1000, window.end * 1000 + 999,
                          [&](std::span<const RowSample> samples) {
                            if (found == rows.wrong_units.end()) return resampler.add_pod(samples);
                            std::vector<RowSample> kept(samples.begin(), samples.end());
                            for (RowSample& sample : kept) {
                              if (!wrong.cpu.empty()) sample.millicores = kEmptyCell;
                              if (!wrong.memory.empty()) sample.bytes = kEmptyCell;
                            }
                            resampler.add_pod(kept);
                          });
  Result result{resampler.finish(), resampler.is_sparse()};
  for (const Resource which : kResources) {
    if (!wrong[which].empty())
      result.summary.holds.push_back({which, "wrong unit", wrong[which] + "."});
  }
  if (result.sparse) {
    hold_all(result.summary.holds, "sparse rows",
             "Its rows are over an hour apart, which misses peaks. Export them at a shorter step.");
  }
  return result;
}

void summarize(const Collection& rows, bool has_strays, History& history, Warnings& warnings,
               const OnPodUsage& on_usage) {
  std::vector<char> is_sparse(rows.keys.size());
  parallel_for(rows.keys.size(), std::min(core_count(), kMaxThreads), [&](std::size_t index) {
    Result result = resample(rows, index, history.window, on_usage);
    if (result.summary.days.empty()) return;
    if (has_strays) hold_for_strays(rows, index, history.window, result.summary);
    is_sparse[index] = result.sparse ? 1 : 0;
    history.summaries.put(rows.keys[index], std::move(result.summary));
  });

  std::vector<ContainerKey> absent;
  std::vector<ContainerKey> sparse;
  for (std::size_t index = 0; index < rows.keys.size(); ++index) {
    if (!history.summaries.contains(rows.keys[index])) {
      if (!rows.wrong_units.contains(index)) absent.push_back(rows.keys[index]);
      continue;
    }
    if (is_sparse[index] != 0) sparse.push_back(rows.keys[index]);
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

void check_dates(const RowTimes& times, std::int64_t strays, History& history, Warnings& warnings) {
  if (strays > 0) {
    warnings.add(fmt::format(
        "{}: left out {} dated in the future or long after the rest, up to {}. The window ends at "
        "{}; --end moves it.",
        history.source, count_of(strays, "row"), format_rfc3339(times.span().end),
        format_rfc3339(history.window.end)));
  }
  if (!times.is_mostly_future()) return;
  const std::string text = fmt::format(
      "Most rows of {} are dated in the future, so nothing is lowered. Correct their times.",
      history.source);
  warnings.add(text);
  hold_all(history.holds, "dated in the future", text);
}

Error nothing_to_size(const Collection& rows, const History& history) {
  if (rows.wrong_units.size() == rows.keys.size()) {
    const PerResource<std::string>& why = rows.wrong_units.begin()->second;
    return {"nothing is left to size in " + (why.memory.empty() ? why.cpu : why.memory),
            "Write CPU in cores and memory in bytes"};
  }
  return {fmt::format("no row of {} is in the window {}; the rows run from {}", history.source,
                      text_of(history.window), text_of(rows.times.span())),
          "Change --end or --history"};
}

}  // namespace

History read_usage_files(const std::vector<std::string>& paths, Seconds history,
                         std::optional<Timestamp> end, Warnings& warnings, const Env& env,
                         const OnPodUsage& on_usage) {
  Collection rows(env);
  std::vector<std::string> names;
  for (const std::string& path : paths) {
    if (has(names, name_of_file(path))) continue;  // Standard input cannot be read twice.
    names.push_back(name_of_file(path));
    rows.read(path, warnings);
  }
  History made{.source = join(names, ", "), .summaries = {env.summary_budget, make_spool_file()}};
  if (rows.times.empty()) {
    throw Error("no row of " + made.source + " has a CPU or memory value", "Export it again");
  }
  made.window =
      end ? Window{std::max<Timestamp>(*end - history, 0), *end} : rows.times.window(history);
  const std::int64_t strays = end ? 0 : rows.times.count_after(made.window.end);
  check_dates(rows.times, strays, made, warnings);
  summarize(rows, strays > 0, made, warnings, on_usage);
  if (made.summaries.empty()) throw nothing_to_size(rows, made);
  check_names(rows.keys, made, warnings);
  return made;
}

}  // namespace snug
