#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "cost/money.h"

namespace snug {

// What to look at first, among the containers of one cluster or of several. It points into them.
struct Highlights {
  struct Container {
    std::string_view cluster;
    const Advice* advice = nullptr;
    Money change_within_reach;

    // What the top changes are ranked by: the saving, and then the room that is freed.
    std::pair<double, double> gain() const;
  };

  int containers = 0;
  int judged = 0;  // Enough of their usage was compared with their requests and limits.
  int being_hurt = 0;
  bool any_usage = false;
  bool any_current = false;
  bool any_suggestion = false;
  std::vector<Container> in_danger;
  // The ten largest savings within reach. Those with no price follow, by the room that they free.
  std::vector<Container> top_changes;

  int not_judged() const { return containers - judged; }
  // With nothing judged, "none is in danger" would mislead.
  bool knows_danger() const { return judged > 0 || !in_danger.empty(); }

  void add(std::string_view cluster, const Advice& advice);
};

}  // namespace snug
