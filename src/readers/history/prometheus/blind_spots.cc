#include "history/prometheus/server.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "history/prometheus/clusters.h"
#include "history/prometheus/downsampled.h"

namespace snug {
namespace {

constexpr int kMostProbes = 14;
constexpr const char* kStateMetrics[] = {"kube_pod_owner",
                                         "kube_pod_container_status_last_terminated_reason"};

// One of the series that ended earliest in the window.
std::optional<SeriesSelector> ended_series(const PrometheusApi& api, Window window) {
  const Seconds step = std::max(kHour, (window.end - window.start) / kMostProbes);
  const std::string query = fmt::format("topk(1, {0} offset {1}s unless {0})",
                                        api.promql(api.narrowed({kMemoryMetric})), step);
  // A query looks back five minutes, and must not find a series that ended before the window.
  for (Timestamp at = window.start + 10 * kMinute + step; at <= window.end; at += step) {
    for (const Doc& series : api.evaluate(query, at)) {
      SeriesSelector found{kMemoryMetric};
      for (const Doc& label : series["metric"]) {
        if (label.key() == "__name__") continue;
        found.matchers.push_back({label.key(), {label.text()}});
      }
      return found;
    }
  }
  return std::nullopt;
}

// Mimir cuts a list's range to -store.max-labels-query-length, and Cortex before 1.18 lists only
// what its ingesters hold. Deleted pods would be missed, and their peaks with them.
bool cuts_lists(const PrometheusApi& api, Window window, Warnings& warnings,
                std::vector<Hold>& holds) {
  if (!api.backend().lists_series || !api.backend().may_cut_lists) return false;
  try {
    const auto ended = ended_series(api, window);
    bool listed = false;
    if (ended) api.list_series({*ended}, window, [&](const Labels&) { listed = true; });
    return ended && !listed;
  } catch (const Error& error) {
    warnings.add(
        "cannot tell whether the server lists the series of deleted pods: " + error.cause() + ".");
    hold_all(holds, "deleted pods unread",
             "The server did not say whether it lists deleted pods, which may have had the peak. "
             "Run it again when the server is well.");
    return false;
  }
}

// The same matchers, which then also pick the series that lack their labels.
std::vector<Matcher> or_unlabelled(std::vector<Matcher> matchers) {
  for (Matcher& matcher : matchers) {
    if (matcher.negated) continue;
    const Matcher either{matcher.label, {matcher.operand(), ""}};
    matcher.values = {matcher.is_pattern() ? matcher.operand() + "|" : either.operand()};
    matcher.is_users_pattern = true;
  }
  return matchers;
}

void check_state_is_selected(const PrometheusApi& api, const PrometheusOptions& options,
                             Warnings& warnings, std::vector<Hold>& holds) {
  if (options.selector.empty()) return;
  const Window day{std::max(options.window.start, options.window.end - kDay), options.window.end};
  const auto any_has_series = [&](const std::vector<Matcher>& matchers) {
    return std::ranges::any_of(kStateMetrics, [&](const char* metric) {
      const Doc reply = api.fetch_whole("/api/v1/labels", api.matching({{metric, matchers}}, day));
      return !reply["data"].children().empty();
    });
  };
  const std::vector<Matcher> selected = api.narrowed({}).matchers;
  std::string next_step = "Select by a label that kube-state-metrics' series have too.";
  try {
    if (any_has_series(selected) || !any_has_series({})) return;
    warnings.add(fmt::format(
        "--prometheus-selector '{}' picks none of kube-state-metrics' series, so past "
        "out-of-memory kills are not counted. Select by a label that those series have too.",
        excerpt(options.selector)));
    // Series that name another cluster say nothing of this one.
    if (!any_has_series(or_unlabelled(selected))) return;
  } catch (const Error& error) {
    warnings.add("cannot tell whether the selector picks kube-state-metrics' series: " +
                 error.cause() + ".");
    next_step = "Run it again when the server is well.";
  }
  holds.push_back({Resource::kMemory, "kills unread",
                   "The server may know of OOM kills that the selector leaves out. " + next_step});
}

}  // namespace

std::vector<Hold> cover_blind_spots(MetricsServer& server, const PrometheusOptions& options,
                                    Warnings& warnings) {
  PrometheusApi& api = server.api;
  std::vector<Hold> holds;
  if (cuts_lists(api, options.window, warnings, holds)) {
    api.list_by_query_only();
    // The list of clusters was cut too.
    api.narrow_to({});
    choose_cluster(api, options.selector, kMemoryMetric, options.window);
  }
  check_state_is_selected(api, options, warnings, holds);
  server.downsampled_past =
      find_downsampled_past(api, kMemoryMetric, options.window, warnings, holds);
  return holds;
}

}  // namespace snug
