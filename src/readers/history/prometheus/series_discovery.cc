#include "history/prometheus/series_discovery.h"

#include "base/text.h"
#include "history/pod_matcher.h"

namespace snug {
namespace {

struct OwnerMetric {
  const char* name;
  const char* kind;
  const char* label;  // Null for the scheme's pod label.
};

constexpr OwnerMetric kOwnerMetrics[] = {
    {"kube_pod_owner", "Pod", nullptr},
    {"kube_replicaset_owner", "ReplicaSet", "replicaset"},
    {"kube_job_owner", "Job", "job_name"},
    {"kube_replicationcontroller_owner", "ReplicationController", "replicationcontroller"},
};

// A longer list of series is dropped, and asked for in slices of time.
constexpr std::size_t kListBytes = 8 << 20;
constexpr std::size_t kListBytesForEachLiveContainer = 4 << 10;
constexpr int kSlicesOfALongList = 4;
// Some servers index by the day, so ever shorter slices would only repeat one list.
constexpr Seconds kShortSlice = 6 * kHour;

// Of one slice of time.
class SeriesDiscovery {
 public:
  SeriesDiscovery(const MetricsServer& server, const std::vector<std::string>& namespaces,
                  std::span<const Workload> all, Window slice)
      : server_(server), namespaces_(namespaces), slice_(slice) {
    for (const std::string& ns : namespaces) {
      matchers_.emplace(ns, PodMatcher(workloads_in(all, ns)));
      for (const Workload& workload : workloads_in(all, ns)) {
        max_bytes_ +=
            workload.pods.size() * workload.containers.size() * kListBytesForEachLiveContainer;
      }
    }
  }

  // If it throws, `found` is as it was.
  void take(std::span<const Workload* const> wanted, FoundSeries& found) {
    list(usage_and_kill_selectors());
    // Owner series cost the server as much again, and only deleted pods need them.
    const auto is_live = [](const Sighting& one) { return one.matcher->is_live(one.what.pod); };
    if (!std::ranges::all_of(sightings_, is_live)) list(owner_selectors());

    std::map<const PodMatcher*, std::set<std::string_view>> pods;
    if (slice_.start == server_.window.start && slice_.end == server_.window.end) {
      for (const Sighting& sighting : sightings_) pods[sighting.matcher].insert(sighting.what.pod);
    }

    std::map<PodNames*, std::set<PodContainer>> additions;
    for (const Sighting& sighting : sightings_) {
      const auto most = most_renamed_.find(sighting.target);
      if (most != most_renamed_.end() && sighting.scheme->renamed() < most->second) continue;
      const auto workloads = sighting.matcher->match(sighting.what.pod);
      for (const Workload* workload : workloads) {
        const bool has_container = std::ranges::any_of(workload->containers, [&](const auto& own) {
          return own.container.name == sighting.what.container;
        });
        if (!has_container || !std::ranges::binary_search(wanted, workload)) continue;
        WorkloadSeries& series = found[workload];
        series.workload = workload;
        series.pods_in_namespace = pods[sighting.matcher].size();
        series.shares_pods = series.shares_pods || workloads.size() > 1;
        for (const auto& [label, value] : *sighting.place) series.places[label].insert(value);
        additions[sighting.killed ? &series.killed : &series.with_usage].insert(sighting.what);
        (sighting.killed ? series.killed_schemes : series.schemes).insert(*sighting.scheme);
      }
    }
    for (const auto& [set, more] : additions) set->insert(more);
  }

 private:
  using Place = std::map<std::string, std::string>;

  struct Sighting {
    const PodMatcher* matcher;
    PodContainer what;
    const Scheme* scheme;
    const Place* place;
    std::string target;
    bool killed;
  };

  std::vector<SeriesSelector> usage_and_kill_selectors() const {
    std::vector<SeriesSelector> all;
    for (const std::string& label : server_.namespace_labels) {
      all.push_back({kMemoryMetric, {{label, namespaces_}}});
    }
    for (const std::string& label : server_.state_namespace_labels) {
      for (const char* metric : kTerminationMetrics) {
        all.push_back({metric, {{label, namespaces_}, {"reason", {"OOMKilled"}}}});
      }
    }
    return all;
  }

  std::vector<SeriesSelector> owner_selectors() const {
    std::vector<SeriesSelector> all;
    for (const std::string& label : server_.state_namespace_labels) {
      for (const OwnerMetric& metric : kOwnerMetrics) {
        all.push_back({metric.name, {{label, namespaces_}}});
      }
    }
    return all;
  }

  void list(const std::vector<SeriesSelector>& selectors) {
    server_.api.list_series(
        selectors, slice_, [&](const Labels& series) { add(series); },
        slice_.end - slice_.start > kShortSlice ? std::optional(max_bytes_) : std::nullopt);
  }

  Place place_of(const Labels& series) const {
    Place place;
    for (const std::string& label : server_.place_labels) {
      if (!series[label].empty()) place[label] = series[label];
    }
    return place;
  }

  void add(const Labels& series) {
    const std::string& metric = series["__name__"];
    const bool is_usage = metric == kMemoryMetric;
    const Scheme& scheme =
        *schemes_
             .insert(is_usage ? server_.schemes.usage_scheme(series) : SchemeProbe::probe(series))
             .first;
    // A cAdvisor that runs as a pod lends its own labels to the totals of nodes and pods. Those
    // series are told apart by having fewer renamed labels than the same target's others.
    std::string target;
    if (is_usage) {
      target = series["namespace"] + "/" + series["pod"] + "/" + series["container"];
      if (const int renamed = scheme.renamed(); renamed > 0) {
        most_renamed_[target] = std::max(most_renamed_[target], renamed);
      }
    }
    const auto matcher = matchers_.find(series[scheme.ns]);
    if (matcher == matchers_.end()) return;

    for (const OwnerMetric& owned : kOwnerMetrics) {
      if (metric != owned.name) continue;
      Reference owner{series["owner_kind"], series["owner_name"]};
      if (owner.name == "<none>") owner = {};
      matcher->second.record_owner(
          {owned.kind, series[owned.label != nullptr ? owned.label : scheme.pod]}, owner,
          series["owner_is_controller"] == "true");
      return;
    }
    PodContainer what{series[scheme.pod], series[scheme.container]};
    if (what.pod.empty() || is_one_of(what.container, {"", "POD"})) return;
    sightings_.push_back({&matcher->second, std::move(what), &scheme,
                          &*places_.insert(is_usage ? place_of(series) : Place()).first,
                          std::move(target), !is_usage});
  }

  const MetricsServer& server_;
  const std::vector<std::string>& namespaces_;
  Window slice_;
  std::size_t max_bytes_ = kListBytes;
  std::map<std::string, PodMatcher> matchers_;
  std::set<Scheme> schemes_;
  std::set<Place> places_;
  std::map<std::string, int> most_renamed_;
  std::vector<Sighting> sightings_;
};

}  // namespace

FoundSeries discover_series(const MetricsServer& server, const std::vector<std::string>& namespaces,
                            std::span<const Workload* const> wanted,
                            std::span<const Workload> all) {
  FoundSeries found;
  Seconds length = server.window.end - server.window.start;
  for (Window left = server.window;;) {
    const Window slice{left.start, std::min(left.end, left.start + length)};
    try {
      SeriesDiscovery(server, namespaces, all, slice).take(wanted, found);
      if (slice.end == left.end) return found;
      left.start = slice.end;
    } catch (const ListTooLong&) {
      length = (slice.end - slice.start) / kSlicesOfALongList + 1;
    }
  }
}

}  // namespace snug
