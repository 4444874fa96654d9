#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "fix/fix.h"
#include "sizing/advice.h"

// What changes come to.
namespace snug {

// By container, as the pod will get them.
using NewResources = std::map<std::string, Resources>;

// The workload's rows, each suggesting what its pods will get.
std::vector<Advice> advice_with(std::vector<Advice> rows, const Workload& workload,
                                const NewResources& made);

// These two take one outcome for each change, and count those that were really made.

// The rows of each workload whose resources change, each suggesting what its pods will get.
std::vector<Advice> advice_as_made(std::span<const Advice> advice, std::span<const Change> changes,
                                   std::span<const ChangeOutcome> outcomes);

std::vector<QosChange> qos_changes_made(std::span<const Change> changes,
                                        std::span<const ChangeOutcome> outcomes);

}  // namespace snug
