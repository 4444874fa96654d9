#include "history/prometheus/pod_reader.h"

#include <array>

#include "history/prometheus/gauge_peaks.h"
#include "history/prometheus/kill_record.h"

namespace snug {
namespace {

using Signal = KillRecord::Signal;

struct KillMetric {
  const char* name;
  Signal signal;
  bool is_cadvisors = false;
};

// An init container has series of its own, and a native sidecar is one.
constexpr KillMetric kKillMetrics[] = {
    {"kube_pod_container_status_last_terminated_reason", Signal::kLastKilled},
    {"kube_pod_container_status_terminated_reason", Signal::kKilled},
    {"kube_pod_init_container_status_last_terminated_reason", Signal::kLastKilled},
    {"kube_pod_init_container_status_terminated_reason", Signal::kKilled},
    {"kube_pod_container_status_last_terminated_timestamp", Signal::kLastEnd},
    {"kube_pod_container_status_restarts_total", Signal::kRestarts},
    {"kube_pod_init_container_status_restarts_total", Signal::kRestarts},
    {"kube_pod_container_resource_limits", Signal::kLimit},
    {"kube_pod_init_container_resource_limits", Signal::kLimit},
    {kOomEventsMetric, Signal::kOomEvents, true},
    {"container_spec_memory_limit_bytes", Signal::kLimit, true},
};

class KillSink : public SeriesSink {
 public:
  KillSink(const MetricsServer& server, const PodsToRead& group)
      : server_(server), group_(group), read_{{}, server.window, group.running_at_once} {
    for (const KillMetric& metric : kKillMetrics) {
      if (!metric.is_cadvisors || server.has_oom_events) ask_for(metric);
    }
  }

  const Read& read() const { return read_; }

  bool begin_series(std::size_t selector, const Labels& labels) override {
    const KillMetric& metric = *metrics_[selector];
    const Scheme scheme =
        metric.is_cadvisors ? server_.schemes.usage_scheme(labels) : SchemeProbe::probe(labels);
    const PodContainer what{labels[scheme.pod], labels[scheme.container]};
    if (labels[scheme.ns] != group_.ns || !group_.members.contains(what)) return false;
    current_ = &records[what].track(metric.signal, labels);
    return true;
  }

  void add(std::span<const Sample> samples) override {
    for (const Sample& sample : samples) {
      const Timestamp at = sample.ms / 1000;
      if (at >= read_.window.start && at <= read_.window.end) current_->add(sample);
    }
  }

  std::map<PodContainer, KillRecord> records;

 private:
  void ask_for(const KillMetric& metric) {
    for (SeriesSelector& selector : group_.selectors(std::array{metric.name})) {
      if (selector.metric.ends_with("_reason")) {
        selector.matchers.push_back({"reason", {"OOMKilled"}});
      } else if (selector.metric.ends_with("_limits")) {
        selector.matchers.push_back({"resource", {"memory"}});
      }
      read_.selectors.push_back(std::move(selector));
      metrics_.push_back(&metric);
    }
  }

  const MetricsServer& server_;
  const PodsToRead& group_;
  Read read_;
  std::vector<const KillMetric*> metrics_;  // Of each selector.
  KillRecord::Track* current_ = nullptr;
};

}  // namespace

std::map<PodContainer, std::int64_t> count_oom_events(MetricsServer& server,
                                                      const PodsToRead& group) {
  GaugePeaks::Pods pods;
  for (const PodContainer& member : group.members) pods.insert(member.pod);
  const Peaks peaks =
      GaugePeaks(server.reader, server.window, group).of_containers(kOomEventsMetric, pods);
  std::map<PodContainer, std::int64_t> counts;
  for (const PodContainer& member : group.members) {
    if (const Amount count = peak_of(peaks, member); count > 0) counts[member] = *count;
  }
  return counts;
}

std::map<PodContainer, std::vector<Kill>> read_kills(MetricsServer& server,
                                                     const PodsToRead& group) {
  KillSink sink(server, group);
  server.reader.read(sink.read(), sink);
  std::map<PodContainer, std::vector<Kill>> kills;
  for (const auto& [what, record] : sink.records) {
    kills[what] = record.kills(what.pod, server.window);
  }
  return kills;
}

}  // namespace snug
