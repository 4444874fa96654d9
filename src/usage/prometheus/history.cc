#include "usage/prometheus/history.h"

#include <fmt/format.h>

#include <mutex>

#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "usage/prometheus/batch.h"
#include "usage/prometheus/raw_retention.h"

namespace snug {
namespace {

// One census covers this much.
constexpr std::size_t kCensusNamespaces = 12;
constexpr std::size_t kCensusPods = 1000;

// Prometheus serves ten remote reads at once, and other people use it too.
std::size_t thread_count() { return std::clamp<std::size_t>(core_count() + 1, 3, 6); }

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
  HistoryReader(MetricsServer& server, std::span<const Workload* const> wanted,
                std::span<const Workload> all)
      : server_(server), wanted_(wanted), all_(all) {}

  History read(Warnings& warnings) {
    const auto groups = group_namespaces();
    {
      Progress progress("Finding series", "requests", groups.size());
      parallel_for(groups.size(), thread_count(), [&](std::size_t i) {
        count_series(groups[i]);
        progress.advance(1);
      });
    }
    std::ranges::sort(series_, {}, &WorkloadSeries::workload);
    const std::vector<Batch> batches = make_batches(series_);
    Progress progress("Reading history", "workloads", series_.size());
    parallel_for(batches.size(), thread_count(), [&](std::size_t i) {
      read(batches[i]);
      progress.advance(batches[i].size());
    });

    if (first_error_ && history_.summaries.empty()) std::rethrow_exception(first_error_);
    describe(warnings);
    return std::move(history_);
  }

 private:
  std::vector<std::vector<std::string>> group_namespaces() const {
    std::vector<std::vector<std::string>> groups;
    std::size_t pods = 0;
    for (const Workload* workload : wanted_) {
      if (groups.empty() || groups.back().back() != workload->key.ns) {
        if (groups.empty() || groups.back().size() == kCensusNamespaces || pods >= kCensusPods) {
          groups.emplace_back();
          pods = 0;
        }
        groups.back().push_back(workload->key.ns);
      }
      pods += workload->pods.size();
    }
    return groups;
  }

  void count_series(const std::vector<std::string>& namespaces) {
    try {
      auto found = take_census(server_, namespaces, wanted_, all_);
      const std::lock_guard lock(mutex_);
      std::ranges::move(found, std::back_inserter(series_));
    } catch (const Error& error) {
      if (namespaces.size() > 1) {
        for (const std::string& ns : namespaces) count_series({ns});
        return;
      }
      for (const Workload* workload : wanted_) {
        if (workload->key.ns == namespaces.front()) fail(*workload, error);
      }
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
    std::set<std::string> schemes;
    for (const WorkloadSeries& series : series_) {
      for (const Scheme& scheme : series.schemes) schemes.insert(scheme.text());
      if (series.shares_pods) {
        warnings.add(fmt::format(
            "some deleted pods fit both {} and another workload, because long names are cut short; "
            "they count for both. kube-state-metrics' owner series would tell them apart.",
            series.workload->key.text()));
      }
    }
    history_.window = server_.window;
    history_.source =
        fmt::format("{}, by {}", server_.api.describe(), server_.reader.description());
    if (!schemes.empty()) history_.source += ", with the labels " + join(schemes, " and ");
    if (history_.summaries.empty() && !wanted_.empty()) {
      warnings.add(fmt::format(
          "{} has usage metrics, but none for these workloads between {} and {}. Check that it "
          "watches this cluster, and --end and --history.",
          server_.api.describe(), format_time(server_.window.start),
          format_time(server_.window.end)));
    }
  }

  MetricsServer& server_;
  std::span<const Workload* const> wanted_;
  std::span<const Workload> all_;
  std::mutex mutex_;
  std::vector<WorkloadSeries> series_;
  History history_;
  std::map<std::pair<std::string, std::string>, int> failed_;  // By namespace and message.
  std::exception_ptr first_error_;
};

}  // namespace

History read_prometheus(const std::vector<Endpoint>& candidates,
                        std::span<const Workload* const> wanted, std::span<const Workload> all,
                        const PrometheusOptions& options, Warnings& warnings) {
  const auto server = first_with_usage(candidates, options);
  warn_of_downsampling(server->api, kMemoryMetric, options.window, warnings);
  return HistoryReader(*server, wanted, all).read(warnings);
}

}  // namespace snug
