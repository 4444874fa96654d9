#pragma once

#include <vector>

#include "fargate/bill.h"

namespace snug {

// For a pod that is meant for Fargate: whether it was given a machine, which is what is billed.
bool has_fargate_machine(const Pod& pod);

// Of one pod, with no charges, offers or notes.
Bill bare_bill(const Workload& workload);
// The same with another admitted pod in the place of the workload's, which may be null.
Bill bare_bill(const WorkloadKey& key, const PodSpec& spec, const Workload* workload);

// With its offers and notes. `pods` are those on Fargate, newest first; with none it is a what-if.
// `scan` gives the prices.
Bill bill_of(const Workload& workload, const std::vector<const Pod*>& pods,
             const FargateScan& scan);
// A what-if for copies of an admitted pod.
Bill bill_of(const WorkloadKey& key, const PodSpec& spec, int replicas, const FargateScan& scan);

}  // namespace snug
