#pragma once

#include "cluster/store/observations.h"
#include "serve/loop.h"

namespace snug {

// The service's work, a step at a time. Its functions may run side by side.
class Refresher {
 public:
  // Contacts nothing yet. Throws Error for a kubeconfig that cannot be used.
  explicit Refresher(LoopOptions options);

  // Reads what is new, analyses it and posts the answer. A failure is posted too, beside the last
  // answer. Throws UnusableStore if there has never been one.
  void refresh(Board& board);

  // Takes one sample of the metrics API, unless Prometheus gives the history.
  void sample();

  // Saves the kills and evictions that were seen since, under the last answer's workloads.
  void save_witnessed(const Board& board);

  // With the login of its watches. It must have a cluster, and no files.
  Cluster cluster() const;

 private:
  Answer new_answer(Warnings& warnings);
  void save_observations(const ClusterState& state, Timestamp now, Warnings& warnings);
  void save_answer(const Analysis& analysis, ClusterState& state, Timestamp now,
                   Warnings& warnings);
  // A store that cannot be written to must not cost the answer.
  void write(Warnings& warnings, const std::function<void()>& work) const;
  void log_new_warnings(const Warnings& warnings);

  LoopOptions options_;
  Observations observations_;
  Timestamp objects_saved_at_ = 0;
  std::vector<std::string> logged_;  // The warnings of the last refresh.

  std::mutex sampling_;                                         // Guards the rest.
  std::optional<std::vector<std::string>> sampled_namespaces_;  // Nothing while it does not sample.
  std::string sampling_failure_;
};

}  // namespace snug
