#pragma once

#include <span>
#include <vector>

#include "model/advice.h"
#include "model/fix_plan.h"

// What the changes that were really made come to. Both take one outcome for each change.
namespace snug {

// The rows of each workload whose resources change, each suggesting what its pods will get.
std::vector<Advice> advice_as_made(std::span<const Advice> advice, std::span<const Change> changes,
                                   std::span<const ChangeOutcome> outcomes);

std::vector<QosChange> qos_changes_made(std::span<const Change> changes,
                                        std::span<const ChangeOutcome> outcomes);

}  // namespace snug
