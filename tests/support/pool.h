#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/doc.h"

// Generated node pools with mixed placement rules. Nothing here uses snug's own reading of a pod,
// so a fault in that cannot hide in both the answer and its check.
namespace snug::testbed {

constexpr const char* kPoolName = "work";
constexpr const char* kZoneLabel = "topology.kubernetes.io/zone";
constexpr const char* kHostLabel = "kubernetes.io/hostname";
constexpr const char* kGpu = "nvidia.com/gpu";

struct PoolSize {
  std::int64_t millicores = 0;
  std::int64_t mebibytes = 0;
  std::int64_t gpus = 0;
};

struct PoolMachine {
  std::string instance;
  std::string arch;
  PoolSize allocatable;
  std::int64_t pod_limit = 0;
};

struct PoolWorkload {
  std::string name;
  int replicas = 1;
  PoolSize size;  // Of one pod, as the scheduler counts it.
  Doc spec;
  std::vector<std::string> volume_zones;  // One a replica, which makes it a StatefulSet.
};

struct Pool {
  std::uint32_t seed = 0;
  std::string label;  // The provider's, whose value is the pool's name.
  std::string region;
  std::vector<std::string> zones;
  bool tainted = false;
  PoolMachine today;
  std::string candidate;  // The node type that the workloads were sized for.
  std::vector<PoolWorkload> daemon_sets;
  std::vector<PoolWorkload> workloads;

  int pod_count() const;
};

// About enough workloads to fill `nodes` of the candidate type. A seed gives the same pool
// anywhere.
Pool generate_pool(std::uint32_t seed, int nodes);

// An EKS pool of exactly `pods` pods, DaemonSets apart. A smaller one is the start of a larger.
Pool generate_pool_of_pods(int pods);

}  // namespace snug::testbed
