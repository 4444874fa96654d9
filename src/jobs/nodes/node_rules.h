#pragma once

#include "nodes/demand.h"

// Pods' rules about node labels, put in terms of the labels that new nodes have.
namespace snug {

// Storage drivers and older clusters have their own names for the zone.
void use_one_zone_label(Demand& demand, const Pool& pool);

// With no nodes read, the pool is taken to have whatever labels its pods ask for, apart from those
// that a node type settles, and three zones if a rule needs any. Both are named in `not_modelled`.
void assume_unknown_nodes(PoolDemand& pool);

}  // namespace snug
