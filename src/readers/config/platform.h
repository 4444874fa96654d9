#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"

namespace snug {

// What a workload's pods run on.
enum class Platform : std::uint8_t { kNodes, kFargate };

// In the enum's order.
inline std::vector<std::string> platform_names() { return {"nodes", "fargate"}; }

// What the user says about platforms.
struct PlatformChoice {
  std::optional<Platform> forced;  // By --platform.
  std::optional<Platform> fallback;
  std::vector<std::pair<std::string, Platform>> by_namespace;  // Names or globs.

  // A name outranks a glob, and a later glob an earlier one.
  std::optional<Platform> of_namespace(const std::string& ns) const;
};

// By its node, or else by its markers. Nothing if neither says.
std::optional<Platform> platform_of(const Pod& pod, const ClusterState& state);

// By --platform, or else where its pods run, or its template's markers, or the policy. Fargate runs
// no DaemonSet.
Platform platform_of(const Workload& workload, const ClusterState& state,
                     const PlatformChoice& choice);

}  // namespace snug
