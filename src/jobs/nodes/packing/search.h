#pragma once

#include "nodes/packing/simulation.h"

namespace snug {

struct Search {
  int nodes = 0;
  // What ended it: a run that placed all pods on `nodes`, too few at the limit, or stuck pods.
  PoolSimulation last;
  Binding cause;  // Of the last run that had too few nodes.
};

// The fewest nodes from `least` to `most` on which run after run leaves nothing Pending.
Search search_nodes(const Layout& layout, SimulationPlan plan, int least, int most);

}  // namespace snug
