#include "history/prometheus/history.h"

#include <fmt/format.h>

#include <memory>
#include <mutex>

#include "base/os/progress.h"
#include "base/os/work_queue.h"
#include "base/parallel.h"
#include "base/text.h"
#include "history/prometheus/batch.h"
#include "history/prometheus/blind_spots.h"

namespace snug {
namespace {

using Workloads = std::span<const Workload* const>;

std::vector<Workloads> by_namespace(Workloads sorted) {
  std::vector<Workloads> parts;
  while (!sorted.empty()) {
    const auto end = std::ranges::find_if(
        sorted, [&](const Workload* one) { return one->key.ns != sorted.front()->key.ns; });
    parts.emplace_back(sorted.begin(), end);
    sorted = {end, sorted.end()};
  }
  return parts;
}

// Whole namespaces. The first groups are small, so that reading can start soon.
std::vector<Workloads> discovery_groups(Workloads sorted) {
  constexpr std::size_t kMostNamespaces = 12;
  constexpr std::size_t kEnoughPods = 1000;
  std::vector<Workloads> groups;
  std::size_t room = 0;
  std::size_t pods = 0;
  for (const Workloads own : by_namespace(sorted)) {
    if (room == 0 || pods >= kEnoughPods) {
      room = std::min(kMostNamespaces, 1 + 2 * groups.size());
      pods = 0;
      groups.push_back(own);
    }
    groups.back() = {groups.back().begin(), own.end()};
    --room;
    for (const Workload* workload : own) pods += workload->pods.size();
  }
  return groups;
}

// Prometheus serves ten remote reads at once, and other people use it too.
std::size_t thread_count() { return std::clamp<std::size_t>(core_count() + 2, 4, 6); }

std::unique_ptr<MetricsServer> first_with_usage(const std::vector<Endpoint>& candidates,
                                                const PrometheusOptions& options) {
  std::exception_ptr first_error;
  for (const Endpoint& candidate : candidates) {
    try {
      return std::make_unique<MetricsServer>(candidate, options);
    } catch (const Error&) {
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (first_error) std::rethrow_exception(first_error);
  throw Error("no Prometheus was found", "Name one with --prometheus URL");
}

class HistoryReader {
 public:
  HistoryReader(MetricsServer& server, Workloads wanted, std::span<const Workload> all)
      : server_(server), wanted_(wanted), all_(all) {}

  History read(Warnings& warnings) {
    {
      Progress progress(server_.api.env().progress, "Reading history", "workloads", wanted_.size());
      std::vector<WorkQueue::Task> discoveries;
      for (const Workloads group : discovery_groups(wanted_)) {
        discoveries.emplace_back([this, group, &progress] { count_series(group, progress); });
      }
      queue_.put_first(std::move(discoveries));
      queue_.run(thread_count());
    }
    if (first_error_ && history_.summaries.empty()) std::rethrow_exception(first_error_);
    describe(warnings);
    return std::move(history_);
  }

 private:
  // A group is read as soon as it is counted, so that the server's index and snug work at once.
  void count_series(Workloads group, Progress& progress) {
    std::vector<std::string> namespaces;
    for (const Workloads own : by_namespace(group)) namespaces.push_back(own.front()->key.ns);
    std::shared_ptr<const std::vector<WorkloadSeries>> found;
    try {
      found = std::make_shared<const std::vector<WorkloadSeries>>(
          of_one_cluster(discover_series(server_, namespaces, wanted_, all_)));
    } catch (const Error& error) {
      if (namespaces.size() > 1) {
        for (const Workloads own : by_namespace(group)) count_series(own, progress);
      } else {
        for (const Workload* workload : group) fail(*workload, error);
      }
      return;
    }
    note(*found);
    progress.advance(group.size() - found->size());
    std::vector<WorkQueue::Task> reads;
    for (const Batch batch : make_batches(*found)) {
      reads.emplace_back([this, found, batch, &progress] {
        read(batch);
        progress.advance(batch.size());
      });
    }
    queue_.put_first(std::move(reads));
  }

  std::vector<WorkloadSeries> of_one_cluster(std::vector<WorkloadSeries> found) {
    std::erase_if(found, [&](const WorkloadSeries& series) {
      try {
        require_one_place(series.places);
        return false;
      } catch (const Error& error) {
        fail(*series.workload, error);
        return true;
      }
    });
    return found;
  }

  void note(const std::vector<WorkloadSeries>& found) {
    const std::lock_guard lock(mutex_);
    for (const WorkloadSeries& series : found) {
      for (const Scheme& scheme : series.schemes) schemes_.insert(scheme.text());
      if (series.shares_pods) sharing_pods_.insert(series.workload->key);
    }
  }

  void read(Batch batch) {
    try {
      auto summaries = read_batch(server_, batch);
      const std::lock_guard lock(mutex_);
      history_.summaries.merge(summaries);
    } catch (const Error& error) {
      for (const WorkloadSeries& series : batch) fail(*series.workload, error);
    }
  }

  // Called while `error` is being handled.
  void fail(const Workload& workload, const Error& error) {
    const std::lock_guard lock(mutex_);
    if (!first_error_) first_error_ = std::current_exception();
    history_.failures[workload.key] = error.cause();
    ++failed_[{workload.key.ns, error.what()}];
  }

  void describe(Warnings& warnings) {
    for (const auto& [where, count] : failed_) {
      warnings.add_failure(fmt::format("the history of {} in namespace {} could not be read: {}",
                                       count_of(count, "workload"), where.first, where.second));
    }
    if (const std::string cause = server_.marks.failure(); !cause.empty()) {
      warnings.add_failure(fmt::format(
          "some high-water marks of memory could not be read, so memory is not lowered there: {}.",
          cause));
    }
    for (auto& [key, summary] : history_.summaries) {
      if (!sharing_pods_.contains(key.workload)) continue;
      hold_all(summary.holds, "shared pod names",
               "Some of its history may be another workload's, whose pods have names of the same "
               "shape. The cut can be made once kube-state-metrics says whose each pod was.");
    }
    for (const WorkloadKey& key : sharing_pods_) {
      warnings.add(fmt::format(
          "some deleted pods fit both {} and another workload, because long names are cut short; "
          "they count for both. kube-state-metrics' owner series would tell them apart.",
          key.text()));
    }
    history_.window = server_.window;
    history_.source =
        fmt::format("{}, by {}", server_.api.describe(), server_.reader.description());
    if (!schemes_.empty()) history_.source += ", with the labels " + join(schemes_, " and ");
    if (history_.summaries.empty() && !wanted_.empty()) {
      warnings.add(fmt::format(
          "{} has usage metrics, but none for these workloads between {} and {}. Check that it "
          "watches this cluster, and --end and --history.",
          server_.api.describe(), format_time(server_.window.start),
          format_time(server_.window.end)));
    }
  }

  MetricsServer& server_;
  Workloads wanted_;
  std::span<const Workload> all_;
  WorkQueue queue_;
  std::mutex mutex_;
  std::set<std::string> schemes_;
  std::set<WorkloadKey> sharing_pods_;
  History history_;
  std::map<std::pair<std::string, std::string>, int> failed_;  // By namespace and message.
  std::exception_ptr first_error_;
};

}  // namespace

History read_prometheus(const std::vector<Endpoint>& candidates,
                        std::span<const Workload* const> wanted, std::span<const Workload> all,
                        const PrometheusOptions& options, Warnings& warnings) {
  const auto server = first_with_usage(candidates, options);
  std::vector<Hold> holds = cover_blind_spots(*server, options, warnings);
  History history = HistoryReader(*server, wanted, all).read(warnings);
  history.holds = std::move(holds);
  return history;
}

}  // namespace snug
