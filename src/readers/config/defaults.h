#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/pattern.h"
#include "kube/resources.h"

namespace snug {

// Goes with a default limit that has no request, since the limit would otherwise become the
// request.
constexpr Total kSmallRequest{10, 32 * kMi};

struct Tier {
  std::optional<int> max_nodes;  // Nothing for the last.
  Resources resources;
  int line = 0;
};

// One entry of the policy's defaults.
struct Default {
  Resources resources;
  std::vector<Tier> tiers;  // The smallest first. A tier outranks `resources`, key by key.
  int line = 0;
};

// What the entries that match a container come to.
struct ChosenDefault {
  Resources resources;  // No request is above its limit.
  // Where each was written, such as ".snug.yaml:7".
  PerResource<std::string> request_from;
  PerResource<std::string> limit_from;
  std::string unknown_tier;  // Where tiers stand that need a node count. There are no values then.

  // Gives each limit that has no request a small one.
  ChosenDefault with_small_requests() const;
};

// What containers get where they set nothing and have no history.
struct Defaults {
  ByPattern<Default> containers;
  std::optional<Default> init_containers;  // Native sidecars are not among them.
  std::string file;
  std::optional<int> nodes;  // From the command line. It outranks the nodes that were read.

  bool empty() const { return containers.empty() && !init_containers; }
  // Nothing if neither the command line nor the inventory gives one.
  std::optional<int> node_count(const Inventory& inventory) const;
  // The entries for a container, the strongest last.
  std::vector<const Default*> entries_for(const ContainerKey& key, Role role) const;
  ChosenDefault choose(const std::vector<const Default*>& entries, std::optional<int> count) const;
};

}  // namespace snug
