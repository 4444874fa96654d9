#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/meta.h"

namespace snug {

// How cluster-proportional-autoscaler turns a cluster's size into replicas.
struct ScalingRule {
  struct Step {
    int from = 0;
    int replicas = 0;
  };

  bool is_ladder = false;
  std::vector<Step> by_cores;  // Both ascend.
  std::vector<Step> by_nodes;

  double cores_per_replica = 0;  // 0 where it is left out, as for `max`.
  double nodes_per_replica = 0;
  int min = 0;
  int max = 0;
  bool keeps_two = false;  // `preventSinglePointFailure`

  bool counts_cordoned = false;

  int replicas(std::int64_t nodes, std::int64_t cores) const;
};

// A container that runs cluster-proportional-autoscaler, as its arguments describe it.
struct ProportionalAutoscaler {
  Meta meta;
  std::string target_ns;           // It holds the ConfigMap too.
  std::vector<Reference> targets;  // With the kind in lower case.
  std::string config_map;
  std::optional<ScalingRule> initial_rule;  // In force until the ConfigMap exists.
};

// A ConfigMap that holds such a rule.
struct ScalingConfig {
  Meta meta;
  ScalingRule rule;
};

// Both give nothing for an object that is something else.
std::optional<ProportionalAutoscaler> read_proportional_autoscaler(const Meta& meta,
                                                                   const Doc& deployment);
std::optional<ScalingConfig> read_scaling_config(const Meta& meta, const Doc& config_map);

}  // namespace snug
