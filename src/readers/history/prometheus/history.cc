#include "history/prometheus/history.h"

#include <fmt/format.h>

#include <mutex>

#include "base/os/progress.h"
#include "base/os/spool_file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "history/fold.h"
#include "history/prometheus/batch.h"
#include "history/prometheus/server.h"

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

// Whole namespaces. The first groups are small, so that a few namespaces fill the threads too.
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

class HistoryReader {
 public:
  HistoryReader(MetricsServer& server, Workloads wanted, std::span<const Workload> all,
                const OpenSink& open_sink)
      : server_(server), wanted_(wanted), all_(all), open_sink_(open_sink) {}

  History read(const PrometheusOptions& options, Warnings& warnings) {
    history_.holds = cover_blind_spots(server_, options, warnings);
    history_.window = server_.window;
    {
      Progress progress(server_.api.env().progress, "Reading history", "workloads", wanted_.size());
      const std::vector<Workloads> groups = discovery_groups(wanted_);
      parallel_for(groups.size(), thread_count(), [&](std::size_t i) { discover(groups[i]); });
      std::ranges::sort(
          found_, {}, [](const WorkloadSeries& one) -> auto& { return one.workload->key; });
      commit_those_without_series();
      progress.advance(wanted_.size() - found_.size());
      const std::vector<Batch> batches = make_batches(found_);
      parallel_for(batches.size(), thread_count(), [&](std::size_t i) {
        read(batches[i]);
        progress.advance(batches[i].size());
      });
    }
    if (first_error_ && !has_read_any_) std::rethrow_exception(first_error_);
    describe(warnings);
    if (!options.whole && history_.summaries.empty() && !wanted_.empty()) {
      warnings.add(no_usage_found(server_.api.describe(), server_.window));
    }
    return std::move(history_);
  }

 private:
  void discover(Workloads group) {
    std::vector<std::string> namespaces;
    for (const Workloads own : by_namespace(group)) namespaces.push_back(own.front()->key.ns);
    try {
      for (auto& [workload, series] : discover_series(server_, namespaces, wanted_, all_)) {
        keep(std::move(series));
      }
    } catch (const Error& error) {
      if (namespaces.size() > 1) {
        for (const Workloads own : by_namespace(group)) discover(own);
      } else {
        for (const Workload* workload : group) fail(*workload, error);
      }
    }
  }

  void keep(WorkloadSeries series) {
    try {
      require_one_place(series.places);
    } catch (const Error& error) {
      return fail(*series.workload, error);
    }
    const std::lock_guard lock(mutex_);
    for (const Scheme& scheme : series.schemes) schemes_.insert(scheme.text());
    if (series.shares_pods) sharing_pods_.insert(series.workload->key);
    found_.push_back(std::move(series));
  }

  void commit_those_without_series() {
    constexpr std::size_t kAtOnce = 50;
    std::vector<const Workload*> bare;
    for (const Workload* workload : wanted_) {
      const auto key_of_series = [](const WorkloadSeries& one) -> auto& {
        return one.workload->key;
      };
      if (!history_.failures.contains(workload->key) &&
          !std::ranges::binary_search(found_, workload->key, {}, key_of_series)) {
        bare.push_back(workload);
      }
    }
    for (std::size_t at = 0; at < bare.size(); at += kAtOnce) {
      read(Workloads(bare).subspan(at, std::min(kAtOnce, bare.size() - at)), {});
    }
  }

  void read(Batch batch) {
    std::vector<const Workload*> workloads;
    for (const WorkloadSeries& series : batch) workloads.push_back(series.workload);
    read(workloads, batch);
  }

  void read(Workloads workloads, Batch batch) {
    try {
      const std::unique_ptr<HistorySink> sink = open_sink_(workloads, history_);
      read_batch(server_, batch, *sink);
      sink->commit();
      if (!batch.empty()) has_read_any_ = true;
    } catch (const Error& error) {
      for (const Workload* workload : workloads) fail(*workload, error);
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
    for (const WorkloadKey& key : sharing_pods_) {
      warnings.add(fmt::format(
          "some deleted pods fit both {} and another workload, because long names are cut short; "
          "they count for both. kube-state-metrics' owner series would tell them apart.",
          key.text()));
    }
    history_.source =
        fmt::format("{}, by {}", server_.api.describe(), server_.reader.description());
    if (!schemes_.empty()) history_.source += ", with the labels " + join(schemes_, " and ");
  }

  MetricsServer& server_;
  Workloads wanted_;
  std::span<const Workload> all_;
  const OpenSink& open_sink_;
  std::atomic<bool> has_read_any_ = false;
  std::mutex mutex_;
  std::vector<WorkloadSeries> found_;
  std::set<std::string> schemes_;
  std::set<WorkloadKey> sharing_pods_;
  History history_{.summaries = {server_.api.env().summary_budget, make_spool_file()}};
  std::map<std::pair<std::string, std::string>, int> failed_;  // By namespace and message.
  std::exception_ptr first_error_;
};

class FoldingSink : public HistorySink {
 public:
  FoldingSink(History& history, const OnPodUsage& on_usage)
      : history_(history), on_usage_(on_usage) {}

  void add_usage(const ContainerKey& key, PodId id, const PodUsage& pod) override {
    if (!folds_.empty() && folds_.begin()->first.workload != key.workload) finish_folds();
    folds_.try_emplace(key, history_.window).first->second.add(id, pod);
    if (on_usage_) on_usage_(key, pod);
  }

  void add_kills(const ContainerKey& key, const std::vector<Kill>& kills) override {
    finish_folds();
    std::vector<Kill>& all = summaries_[key].kills;
    all.insert(all.end(), kills.begin(), kills.end());
  }

  void add_hold(const WorkloadKey& key, const Hold& hold) override {
    finish_folds();
    for (auto& [own, summary] : summaries_) {
      if (own.workload == key) summary.holds.push_back(hold);
    }
  }

  void commit() override {
    finish_folds();
    for (auto& [key, summary] : summaries_) {
      if (summary.days.empty() && summary.kills.empty()) continue;
      std::ranges::stable_sort(summary.kills, {}, &Kill::at);
      history_.summaries.put(key, std::move(summary));
    }
  }

 private:
  void finish_folds() {
    for (const auto& [key, fold] : folds_) summaries_[key] = fold.finish();
    folds_.clear();
  }

  History& history_;
  const OnPodUsage& on_usage_;
  std::map<ContainerKey, Fold> folds_;  // Of one workload at a time.
  std::map<ContainerKey, Summary> summaries_;
};

}  // namespace

std::string no_usage_found(const std::string& server, Window window) {
  return fmt::format(
      "{} has usage metrics, but none for these workloads between {} and {}. Check that it "
      "watches this cluster, and --end and --history.",
      server, format_time(window.start), format_time(window.end));
}

History stream_prometheus(const std::vector<Endpoint>& candidates, Workloads wanted,
                          std::span<const Workload> all, const PrometheusOptions& options,
                          const OpenSink& open_sink, Warnings& warnings) {
  const auto server = first_with_usage(candidates, options).second;
  return HistoryReader(*server, wanted, all, open_sink).read(options, warnings);
}

History read_prometheus(const std::vector<Endpoint>& candidates, Workloads wanted,
                        std::span<const Workload> all, const PrometheusOptions& options,
                        Warnings& warnings) {
  const OpenSink open_sink = [&](Workloads /*batch*/, History& history) {
    return std::make_unique<FoldingSink>(history, options.on_usage);
  };
  return stream_prometheus(candidates, wanted, all, options, open_sink, warnings);
}

}  // namespace snug
