#include "history/prometheus/gauge_peaks.h"

#include <algorithm>
#include <iterator>

#include "history/prometheus/slots.h"

namespace snug {
namespace {

constexpr std::int64_t kStepMs = 10 * kMinuteMs;
constexpr Bytes kNoSample = -1;

}  // namespace

Amount peak_of(const Peaks& peaks, const PodContainer& what, const std::string& run) {
  const auto own = peaks.find(what);
  if (own == peaks.end()) return std::nullopt;
  const auto found = own->second.find(run);
  return found == own->second.end() ? std::nullopt : Amount(found->second);
}

Bytes GaugePeaks::Track::at(std::int64_t step) const {
  const std::int64_t index = step - first_step;
  return index >= 0 && index < std::ssize(steps) ? steps[index] : kNoSample;
}

Bytes& GaugePeaks::Track::reach(std::int64_t step) {
  if (steps.empty()) first_step = step;
  if (step < first_step) {
    steps.insert(steps.begin(), first_step - step, kNoSample);
    first_step = step;
  }
  if (step - first_step >= std::ssize(steps)) steps.resize(step - first_step + 1, kNoSample);
  return steps[step - first_step];
}

class GaugePeaks::Sink : public SeriesSink {
 public:
  Sink(const PodsToRead& group, Window window, const Pods& pods, Tracks& tracks)
      : schemes_(group.schemes.begin(), group.schemes.end()),
        window_(window),
        pods_(pods),
        tracks_(tracks) {}

  bool begin_series(std::size_t selector, const Labels& labels) override {
    const Scheme& scheme = schemes_.at(selector);
    if (!pods_.contains(labels[scheme.pod])) return false;
    what_ = {labels[scheme.pod], labels[scheme.container]};
    run_ = labels["id"];
    return true;
  }

  // Servers may send whole chunks, which reach past the window.
  void add(std::span<const Sample> samples) override {
    Track& track = tracks_[what_];
    Bytes peak = kNoSample;
    for (const Sample& sample : samples) {
      if (sample.ms < window_.start * 1000 || sample.ms > window_.end * 1000) continue;
      if (!is_real(sample.value)) continue;
      const Bytes value = std::min(static_cast<Bytes>(sample.value), kMaxAmount);
      Bytes& step = track.reach(sample.ms / kStepMs);
      step = std::max(step, value);
      peak = std::max(peak, value);
    }
    if (peak != kNoSample) track.runs[run_] = std::max(track.runs[run_], peak);
  }

 private:
  std::vector<Scheme> schemes_;
  Window window_;
  const Pods& pods_;
  Tracks& tracks_;
  PodContainer what_;
  std::string run_;
};

const GaugePeaks::Tracks& GaugePeaks::read(const char* metric, Level level, const Pods& pods) {
  Gauge& gauge = gauges_[{metric, level}];
  Pods unread;
  std::ranges::set_difference(pods, gauge.pods, std::inserter(unread, unread.end()));
  if (unread.empty()) return gauge.tracks;

  Read wanted{.window = window_, .series_at_once = group_.running_at_once};
  for (const Scheme& scheme : group_.schemes) {
    // The pause container's series may have no container either, but is never the higher.
    wanted.selectors.push_back({metric,
                                {{scheme.ns, {group_.ns}},
                                 {scheme.pod, {unread.begin(), unread.end()}},
                                 {scheme.container, {""}, level == Level::kContainer}}});
  }
  Sink sink(group_, window_, unread, gauge.tracks);
  reader_.read(wanted, sink);
  gauge.pods.merge(unread);
  return gauge.tracks;
}

// Over the steps in which the whole and some part have samples.
Amount GaugePeaks::widest_gap(const Track& whole, const std::vector<const Track*>& parts) {
  Amount widest;
  for (std::int64_t index = 0; index < std::ssize(whole.steps); ++index) {
    Amount sum;
    for (const Track* part : parts) {
      const Bytes value = part->at(whole.first_step + index);
      if (value != kNoSample) sum = sum.value_or(0) + value;
    }
    if (!sum || whole.steps[index] == kNoSample) continue;
    widest = std::max(widest.value_or(0), whole.steps[index] - *sum);
  }
  return widest;
}

Peaks GaugePeaks::of_runs(const char* metric, const Pods& pods, Level level) {
  Peaks peaks;
  for (const auto& [what, track] : read(metric, level, pods)) {
    if (pods.contains(what.pod) && !track.runs.empty()) peaks[what] = track.runs;
  }
  return peaks;
}

Peaks GaugePeaks::of_containers(const char* metric, const Pods& pods) {
  Peaks peaks;
  for (const auto& [what, runs] : of_runs(metric, pods)) {
    for (const auto& run : runs) peaks[what][""] = std::max(peaks[what][""], run.second);
  }
  return peaks;
}

Peaks GaugePeaks::of_difference(const char* whole, const char* part, const Pods& pods) {
  Peaks peaks;
  const Tracks& wholes = read(whole, Level::kContainer, pods);
  for (const auto& [what, track] : read(part, Level::kContainer, pods)) {
    const auto own = wholes.find(what);
    if (!pods.contains(what.pod) || own == wholes.end()) continue;
    if (const Amount gap = widest_gap(own->second, {&track})) peaks[what][""] = *gap;
  }
  return peaks;
}

Peaks GaugePeaks::beyond_containers(const char* metric, const Pods& pods) {
  std::map<std::string, std::vector<const Track*>> parts;
  for (const auto& [what, track] : read(metric, Level::kContainer, pods)) {
    parts[what.pod].push_back(&track);
  }
  Peaks peaks;
  for (const auto& [what, track] : read(metric, Level::kPod, pods)) {
    if (!pods.contains(what.pod)) continue;
    if (const Amount gap = widest_gap(track, parts[what.pod])) peaks[what][""] = *gap;
  }
  return peaks;
}

}  // namespace snug
