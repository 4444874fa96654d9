#pragma once

#include <map>
#include <span>
#include <vector>

#include "history/csv/sample_store.h"
#include "history/fold.h"

namespace snug {

// One pod's rows, in order of time and at most about a minute apart.
PodUsage minutes_of_rows(std::span<const RowSample> samples);

// Turns one container's rows into minutes, pod by pod, and folds them. A row stands for the pod's
// typical step from its own time on, or for the container's if the pod has too few rows to tell.
class Resampler {
 public:
  // Rows further apart than this say too little about the time between them.
  static constexpr Seconds kLongestStep = kHour;

  // `on_pod` sees each pod's minutes too.
  Resampler(Window window, std::function<void(const PodUsage&)> on_pod)
      : fold_(window), on_pod_(std::move(on_pod)) {}

  // The samples are in order of time.
  void add_pod(std::span<const RowSample> samples);
  Summary finish();
  // Whether its rows are typically more than kLongestStep apart.
  bool is_sparse() const;

 private:
  void fold(std::span<const RowSample> samples, Seconds step);

  Fold fold_;
  std::function<void(const PodUsage&)> on_pod_;
  std::map<Seconds, std::size_t> steps_;  // How often each was seen, over all pods.
  std::vector<std::vector<RowSample>> short_pods_;
};

}  // namespace snug
