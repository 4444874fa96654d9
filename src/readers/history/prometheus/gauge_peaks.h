#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "history/prometheus/pod_reader.h"

namespace snug {

// By the cgroup's id, which is new at each restart. A peak over all runs has the id "".
using PeaksByRun = std::map<std::string, Bytes>;
// What is about a whole pod is under the container "".
using Peaks = std::map<PodContainer, PeaksByRun>;

Amount peak_of(const Peaks& peaks, const PodContainer& what, const std::string& run = "");

// The highest values of memory gauges in the window, for some pods of a group. It reads raw
// samples, since a stream of them costs Prometheus a sixth of what max_over_time does. A pod's
// series are read when first needed, and once. Each function throws Error.
class GaugePeaks {
 public:
  using Pods = std::set<std::string>;
  enum class Level : bool { kContainer, kPod };  // Whose cgroup a series is of.

  GaugePeaks(SampleReader& reader, Window window, const PodsToRead& group)
      : reader_(reader), window_(window), group_(group) {}

  Peaks of_runs(const char* metric, const Pods& pods, Level level = Level::kContainer);
  Peaks of_containers(const char* metric, const Pods& pods);
  // Of each container's `whole` less its `part`.
  Peaks of_difference(const char* whole, const char* part, const Pods& pods);
  // Of the pod's cgroup less all its containers.
  Peaks beyond_containers(const char* metric, const Pods& pods);

 private:
  // Series are sampled at different moments, so two are compared by their peaks in steps of time.
  struct Track {
    PeaksByRun runs;
    std::int64_t first_step = 0;
    std::vector<Bytes> steps;  // Negative where there is no sample.

    Bytes at(std::int64_t step) const;
    Bytes& reach(std::int64_t step);
  };
  using Tracks = std::map<PodContainer, Track>;

  struct Gauge {
    Pods pods;  // Those that have been read.
    Tracks tracks;
  };

  class Sink;

  // It may have other pods too.
  const Tracks& read(const char* metric, Level level, const Pods& pods);
  static Amount widest_gap(const Track& whole, const std::vector<const Track*>& parts);

  SampleReader& reader_;
  Window window_;
  const PodsToRead& group_;
  std::map<std::pair<std::string_view, Level>, Gauge> gauges_;
};

}  // namespace snug
