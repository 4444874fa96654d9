#include "history/prometheus/pod_reader.h"

#include <array>
#include <optional>
#include <variant>

#include "base/text.h"
#include "history/prometheus/downsampled.h"
#include "history/prometheus/slots.h"

namespace snug {
namespace {

constexpr const char* kUsageMetrics[] = {kCpuMetric, kMemoryMetric, kCfsPeriodsMetric,
                                         kCfsThrottledMetric};

// Nothing for a series that is not a member's.
std::optional<PodContainer> member_of(const MetricsServer& server, const PodsToRead& group,
                                      const Labels& labels) {
  const Scheme scheme = server.schemes.usage_scheme(labels);
  const PodContainer what{labels[scheme.pod], labels[scheme.container]};
  const bool belongs = labels[scheme.ns] == group.ns && group.members.contains(what) &&
                       group.schemes.contains(scheme);
  return belongs ? std::optional(what) : std::nullopt;
}

class PeakSink : public SeriesSink {
 public:
  PeakSink(const MetricsServer& server, const PodsToRead& group,
           std::map<PodContainer, PodUsage>& pods)
      : server_(server), group_(group), pods_(pods) {}

  bool begin_series(std::size_t /*selector*/, const Labels& labels) override {
    const auto what = member_of(server_, group_, labels);
    if (what) current_ = &pods_[*what];
    return what.has_value();
  }

  void add(std::span<const Sample> samples) override {
    for (const Sample& sample : samples) {
      if (!is_real(sample.value) || sample.value <= current_->memory_peak()) continue;
      current_->raise_peak(Resource::kMemory, sample.ms / 1000, sample.value);
      // No raw sample says how much of this peak was page cache.
      if (Amount& need = current_->marks.unreclaimable)
        need = std::max(*need, current_->memory_peak());
    }
  }

 private:
  const MetricsServer& server_;
  const PodsToRead& group_;
  std::map<PodContainer, PodUsage>& pods_;
  PodUsage* current_ = nullptr;
};

class UsageSink : public SeriesSink {
 public:
  UsageSink(const MetricsServer& server, const PodsToRead& group,
            const std::vector<SeriesSelector>& selectors)
      : server_(server), group_(group), selectors_(selectors) {}

  bool begin_series(std::size_t selector, const Labels& labels) override {
    const auto what = member_of(server_, group_, labels);
    if (!what) return false;
    // Old cAdvisors count each core apart, and the highest core is not the container's usage.
    if (!is_one_of(labels["cpu"], {"", "total"})) return false;

    const std::string& metric = selectors_[selector].metric;
    auto key = std::pair(metric, labels.entries.items());
    std::ranges::sort(key.second);
    auto track = tracks_.find(key);
    if (track == tracks_.end()) {
      track = tracks_.emplace(std::move(key), slots_for(metric, pods_[*what])).first;
    }
    current_ = &track->second;
    return true;
  }

  // Servers may send whole chunks, which reach past the window.
  void add(std::span<const Sample> samples) override {
    const auto start = static_cast<std::uint64_t>(server_.window.start * 1000);
    const auto length = static_cast<std::uint64_t>(server_.window.end * 1000) - start;
    const auto outside = [start, length](const Sample& sample) {
      return static_cast<std::uint64_t>(sample.ms) - start > length;
    };
    if (std::ranges::any_of(samples, outside)) {
      trimmed_.clear();
      std::ranges::remove_copy_if(samples, std::back_inserter(trimmed_), outside);
      samples = trimmed_;
    }
    std::visit([&](auto& slots) { slots.add(samples); }, *current_);
  }

  std::map<PodContainer, PodUsage> finish() {
    for (auto& track : tracks_) std::visit([](auto& slots) { slots.finish(); }, track.second);
    return std::move(pods_);
  }

 private:
  using Slots = std::variant<CounterSlots, MemorySlots>;

  Slots slots_for(std::string_view metric, PodUsage& pod) const {
    if (metric == kMemoryMetric) return MemorySlots(pod, server_.window);
    if (metric == kCpuMetric) return CounterSlots(pod.minutes.cpu, kCore, &pod.restarts);
    return CounterSlots(metric == kCfsPeriodsMetric ? pod.cfs_periods : pod.cfs_throttled, kMinute);
  }

  const MetricsServer& server_;
  const PodsToRead& group_;
  const std::vector<SeriesSelector>& selectors_;
  std::map<PodContainer, PodUsage> pods_;
  std::map<std::pair<std::string, Labels::Entries::Items>, Slots> tracks_;
  Slots* current_ = nullptr;
  std::vector<Sample> trimmed_;
};

}  // namespace

std::vector<SeriesSelector> PodsToRead::selectors(std::span<const char* const> metrics) const {
  std::set<std::string> pods;
  std::set<std::string> containers;
  for (const PodContainer& member : members) {
    pods.insert(member.pod);
    containers.insert(member.container);
  }
  std::vector<SeriesSelector> all;
  for (const Scheme& scheme : schemes) {
    std::vector<Matcher> matchers{{scheme.ns, {ns}},
                                  {scheme.container, {containers.begin(), containers.end()}}};
    // The server looks each name up in each block, which is wasted if they rule nothing out.
    if (pods.size() != pods_in_namespace) {
      matchers.push_back({scheme.pod, {pods.begin(), pods.end()}});
    }
    for (const char* metric : metrics) all.push_back({metric, matchers});
  }
  return all;
}

std::map<PodContainer, PodUsage> read_pod_usage(MetricsServer& server, const PodsToRead& group) {
  const Read read{group.selectors(std::span(kUsageMetrics).first(server.has_throttling ? 4 : 2)),
                  server.window, group.running_at_once};
  UsageSink sink(server, group, read.selectors);
  server.reader.read(read, sink);
  std::map<PodContainer, PodUsage> pods = sink.finish();
  server.marks.read(group, pods);
  if (server.downsampled_past) {
    PeakSink peaks(server, group, pods);
    read_hourly_peaks(server.api, group.selectors(std::array{kMemoryMetric}),
                      *server.downsampled_past, peaks);
  }
  return pods;
}

}  // namespace snug
