#pragma once

#include <string>
#include <vector>

#include "nodes/new_nodes.h"

// Which node types to try for a pool, and what to say about each.
namespace snug {

// Every type in the catalogue or on a node.
std::vector<std::string> known_types(const ClusterState& state, const Prices& prices);

// Whether to try a type that nobody asked for. It must have a price, be of the pool's provider and
// architecture, keep its devices, not be burstable, and break no rule of the provider.
bool is_worth_offering(const FitOption& option, const NewNodes& new_nodes,
                       const Catalogue& catalogue);

// For an option that has been packed.
std::vector<std::string> cautions_on(const FitOption& option, const NewNodes& new_nodes,
                                     const Catalogue& catalogue);

}  // namespace snug
