#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fargate/fargate.h"

namespace snug {

// For a pod that is meant for Fargate: whether it was given a machine, which is what is billed.
bool has_fargate_machine(const Pod& pod);

// Of one admitted pod of the workload, which may be null. It has no charges, offers or notes.
Bill bare_bill(const WorkloadKey& key, const PodSpec& spec, const Workload* workload);

// With its offers and notes. `pods` are those on Fargate, newest first; with none it is a what-if.
// `scan` gives the prices.
Bill bill_of(const Workload& workload, const std::vector<const Pod*>& pods,
             const FargateScan& scan);
// A what-if for copies of an admitted pod.
Bill bill_of(const WorkloadKey& key, const PodSpec& spec, int replicas, const FargateScan& scan);

// People paste an offer's numbers, so a resource that could do harm stays as it is.

// The size filled in the proportions of `shares`, which is the bill's pod with any requests, as far
// as the namespace and the autoscalers allow. Nothing if what cannot be edited leaves no room.
std::optional<Offer> offer_for(const Bill& bill, const PodSpec& shares, Total size);

// For the size that is billed. It lowers no memory limit. Nothing where the annotation shows that
// the arithmetic is off, since then no fill is known to be free.
std::optional<Offer> fill_offer(const Bill& bill);

// Leaves the resource as it is today. `why` is a sentence. The whole offer is withheld if it then
// changes nothing, or misses its size.
void take_back(Offer& offer, const Bill& bill, Resource which, const std::string& why);
void withhold(Offer& offer, const Bill& bill, const std::string& why);

// Whether filling may give a container of this pod its first memory limit. The size bounds a lone
// one already, while several borrow from each other, and only history says how much.
bool may_get_first_limit(const PodSpec& pod, const Container& container, const Advice& advice,
                         Bytes limit);

// Takes back each resource that the offer would cut against a hold, or limit below what a container
// is known to need. `rows` are the advice for the bill's containers.
void weigh_need(Offer& offer, const Bill& bill, const std::vector<const Advice*>& rows,
                const ObjectCounts& counts);

}  // namespace snug
