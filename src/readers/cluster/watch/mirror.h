#pragma once

#include <memory>

#include "base/os/log.h"
#include "cluster/api/cluster.h"
#include "cluster/watch/timing.h"
#include "cluster/watch/witnessed.h"

namespace snug {

// Keeps a cluster's objects current, for a program that runs all the time: it lists each kind once,
// and then watches it. It never gives up on a server. `inventory` is for one thread at a time, and
// the rest is safe from any.
class Mirror {
 public:
  // Reads the kubeconfig, and contacts nothing yet. Throws Error.
  Mirror(const ClusterOptions& options, Log log, const WatchTiming& timing = {});
  ~Mirror();

  // What `Cluster::read_inventory` would give now, and the last day's evictions that the cluster
  // has forgotten. The first call that succeeds starts the watches. While the server is away it
  // gives the last known objects with a failure warning, or throws Error if it knows none.
  Inventory inventory(Scope& scope, Warnings& warnings, Extras extras = {});

  // Now while every watch is healthy, or else when the first of them was last known to be. A kind
  // that is not watched is as old as its last list.
  Timestamp current_as_of() const;

  // What was seen since the last call, in pods that are now deleted too. The first list counts, so
  // a new Mirror repeats what an earlier one gave if a pod's status still shows it.
  Witnessed take_witnessed();

  // For other requests to the same server with the same login, whatever the kubeconfig says by now.
  Cluster cluster(const Env& env) const;

  // Ends all requests within about a second, and for good.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace snug
