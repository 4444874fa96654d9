// kube-state-metrics shows an OOM kill as a state: "the last run ended so". A kill is where that
// state begins, and each restart while it lasts.

#include <cmath>

#include "base/text.h"
#include "usage/prometheus/pod_reader.h"

namespace snug {
namespace {

constexpr const char* kCompanionMetrics[] = {
    "kube_pod_container_status_restarts_total",
    "kube_pod_container_resource_limits",
    "kube_pod_init_container_resource_limits",
};

// The two reports of one kill, "ended" and "last ended", can lie a back-off apart.
constexpr Seconds kSameKill = 2 * kMinute;
constexpr Seconds kLongestPause = 20 * kMinute;

// A value over time, kept as its changes.
class Steps {
 public:
  struct Step {
    Timestamp from;
    Timestamp to;
    double value;
  };

  void add(const Sample& sample) {
    const Timestamp at = sample.ms / 1000;
    if (std::isnan(sample.value) || sample.value < 0 || sample.value > kMaxAmount) return;
    if (!steps_.empty() && at <= steps_.back().to) return;
    if (!steps_.empty() && steps_.back().value == sample.value &&
        at - steps_.back().to <= kLongestPause) {
      steps_.back().to = at;
    } else {
      steps_.push_back({at, at, sample.value});
    }
  }
  const std::vector<Step>& steps() const { return steps_; }

 private:
  std::vector<Step> steps_;
};

struct Evidence {
  using BySeries = std::map<decltype(Labels::entries), Steps>;
  BySeries killed;
  BySeries restarts;
  BySeries limits;

  bool was_killed_at(Timestamp at) const {
    for (const auto& series : killed) {
      for (const auto& step : series.second.steps()) {
        if (step.value == 1 && step.from <= at && at <= step.to) return true;
      }
    }
    return false;
  }

  // The last one reported before the kill was; a pod that was killed at once has only a later one.
  Amount limit_at(Timestamp at) const {
    const Steps::Step* best = nullptr;
    const auto distance = [&](const Steps::Step& step) {
      return std::pair(step.from > at, std::abs(at - step.from));
    };
    for (const auto& series : limits) {
      for (const auto& step : series.second.steps()) {
        if (best == nullptr || distance(step) < distance(*best)) best = &step;
      }
    }
    return best != nullptr && best->value > 0 ? Amount(std::llround(best->value)) : std::nullopt;
  }

  std::vector<Kill> kills(const std::string& pod) const {
    std::set<Timestamp> times;
    for (const auto& series : killed) {
      for (const auto& step : series.second.steps()) {
        // Another series that already showed the state means that only the reporter changed.
        if (step.value == 1 && !was_killed_at(step.from - kSameKill)) times.insert(step.from);
      }
    }
    for (const auto& series : restarts) {
      const auto& steps = series.second.steps();
      for (std::size_t i = 1; i < steps.size(); ++i) {
        if (steps[i].value > steps[i - 1].value && was_killed_at(steps[i].from)) {
          times.insert(steps[i].from);
        }
      }
    }
    std::vector<Kill> found;
    for (const Timestamp at : times) {
      if (found.empty() || at - found.back().at > kSameKill)
        found.push_back({at, limit_at(at), pod});
    }
    return found;
  }
};

class KillSink : public SeriesSink {
 public:
  KillSink(const PodsToRead& group, const Read& read) : group_(group), read_(read) {}

  bool begin_series(std::size_t selector, const Labels& labels) override {
    const Scheme scheme = SchemeProbe::probe(labels);
    const PodContainer what{labels[scheme.pod], labels[scheme.container]};
    if (labels[scheme.ns] != group_.ns || !group_.members.contains(what)) return false;
    const std::string& metric = read_.selectors[selector].metric;
    Evidence& own = evidence[what];
    auto& kind = metric.ends_with("_reason")   ? own.killed
                 : metric.ends_with("_limits") ? own.limits
                                               : own.restarts;
    current_ = &kind[labels.entries];
    return true;
  }

  void add(std::span<const Sample> samples) override {
    for (const Sample& sample : samples) {
      const Timestamp at = sample.ms / 1000;
      if (at >= read_.window.start && at <= read_.window.end) current_->add(sample);
    }
  }

  std::map<PodContainer, Evidence> evidence;

 private:
  const PodsToRead& group_;
  const Read& read_;
  Steps* current_ = nullptr;
};

}  // namespace

std::map<PodContainer, std::vector<Kill>> read_kills(MetricsServer& server,
                                                     const PodsToRead& group) {
  Read read{group.selectors(termination_metrics()), server.window, group.running_at_once};
  for (SeriesSelector& selector : read.selectors) {
    selector.matchers.push_back({"reason", {"OOMKilled"}});
  }
  for (SeriesSelector& selector : group.selectors(kCompanionMetrics)) {
    if (selector.metric.ends_with("_limits")) selector.matchers.push_back({"resource", {"memory"}});
    read.selectors.push_back(std::move(selector));
  }
  KillSink sink(group, read);
  server.reader.read(read, sink);
  std::map<PodContainer, std::vector<Kill>> kills;
  for (const auto& [what, evidence] : sink.evidence) kills[what] = evidence.kills(what.pod);
  return kills;
}

}  // namespace snug
