#pragma once

#include <vector>

#include "model/bill.h"

namespace snug {

// What is odd or costly about a bill, the most important first. `pods` are those on Fargate.
std::vector<Reason> notes_on(const Bill& bill, const std::vector<const Pod*>& pods,
                             const FargateScan& scan);

// What to know before the bill's pod is changed to `offered`.
std::vector<Reason> cautions_on(const PodSpec& offered, const Bill& bill);

}  // namespace snug
