#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/http/http.h"
#include "support/cluster.h"
#include "support/pool_offer.h"

namespace snug::testbed {

// What makes a pod large. Its share is that of the resource of which it takes most of a node.
// Memory counts in a pool that needs more nodes for it than for CPU, and CPU stands in elsewhere.
enum class Largest : std::uint8_t { kCpu, kMemory, kShare };

struct Replay {
  std::vector<std::string> pending;  // Each pod's name, with the scheduler's reason.
  double seconds = 0;                // From the first workload pod's creation to the last binding.
};

// A control plane of its own, in which the real scheduler fills one pool after another.
class PoolReplayer {
 public:
  static constexpr int kUnthrottled = 10'000;

  // Nothing leaves the scheduler's own limit on its requests a second.
  explicit PoolReplayer(std::optional<int> scheduler_qps = kUnthrottled);

  // Creates the offer's nodes, then the DaemonSets, then the other pods from the largest down.
  Replay replay(const Pool& pool, const Offer& offer, Largest largest);

 private:
  void create(const Doc& object);
  Doc list(const std::string& path, const QueryParameters& query = {});
  void start_daemon_sets(const Pool& pool);
  std::vector<std::string> wait_for_scheduler();

  Cluster cluster_;
  HttpClient api_;
  int replays_ = 0;
  std::string space_;
};

}  // namespace snug::testbed
