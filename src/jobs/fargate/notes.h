#pragma once

#include <vector>

#include "fargate/bill.h"

namespace snug {

// What is odd or costly about a bill, the most important first. `pods` are those on Fargate.
std::vector<Reason> notes_on(const Bill& bill, const std::vector<const Pod*>& pods,
                             const FargateScan& scan);

}  // namespace snug
