#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "cluster/cluster_state.h"
#include "cluster/record/pod_metrics.h"
#include "cluster/store/store.h"
#include "cluster/watch/witnessed.h"
#include "history/csv/sample_store.h"

namespace snug {

// What the service sees for itself between two refreshes: samples of the metrics API, and the kills
// and evictions that a watch shows. They wait here until they are in the store. Safe from any
// thread.
class Observations {
 public:
  void add(const PodReadings& readings, Timestamp now);
  void add(const Witnessed& witnessed);

  // Saves them under the workloads in scope. After an Error they go on waiting.
  void save(Store& store, const ClusterState& state, Timestamp now);

 private:
  struct Seen {
    Reference owner;  // Empty if unknown.
    std::vector<RowSample> samples;
    std::vector<Kill> kills;

    bool is_empty() const { return samples.empty() && kills.empty(); }
  };
  using ByPod = std::map<std::pair<std::string, std::string>, Seen>;  // And container.

  static void save_namespace(Store& store, const ClusterState& state, const std::string& ns,
                             ByPod& pods, Timestamp now);

  std::mutex mutex_;
  std::map<std::string, ByPod> seen_;  // By namespace.
  std::vector<Eviction> evictions_;
};

}  // namespace snug
