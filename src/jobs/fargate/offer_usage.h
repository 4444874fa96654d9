#pragma once

#include <span>
#include <vector>

#include "cluster/cluster_state.h"
#include "config/settings.h"
#include "fargate/bill.h"

namespace snug {

// Whether filling may give a container of this pod its first memory limit. The size bounds a lone
// one already, while several borrow from each other, and only history says how much.
bool may_get_first_limit(const PodSpec& pod, const Container& container, const Advice& advice,
                         Bytes limit);

// Takes back each resource that the offer would cut against a hold, or limit below what a container
// is known to need. `rows` are the advice for the bill's containers.
void weigh_need(Offer& offer, const Bill& bill, const std::vector<const Advice*>& rows,
                const ObjectCounts& counts);

// Does that for every offer, and keeps their raises within the quotas. With history, a Drop stands
// only if its size holds what `advise` would give the pod on Fargate, and is then shared by need.
void weigh_offers(std::span<Bill> bills, const ClusterState& state, const Settings& settings);

}  // namespace snug
