#pragma once

#include <optional>

#include "kube/meta.h"

namespace snug {

// A number of pods, or a percentage of them.
struct PodCount {
  int value = 0;
  bool is_percent = false;

  int rounded_up(int replicas) const;
  int rounded_down(int replicas) const;
  bool operator==(const PodCount&) const = default;
};

// How a Deployment replaces its pods, with the API server's defaults.
struct UpdateStrategy {
  bool recreate = false;
  PodCount max_surge{25, true};
  PodCount max_unavailable{25, true};

  // How many old pods may go before a new one is ready.
  int may_remove(int replicas) const;
};

struct DisruptionBudget {
  Meta meta;
  std::optional<Selector> selector;  // Nothing selects no pod.
  std::optional<PodCount> min_available;
  std::optional<PodCount> max_unavailable;
};

UpdateStrategy read_update_strategy(const Doc& strategy);
DisruptionBudget read_disruption_budget(Meta meta, const Doc& object);

}  // namespace snug
