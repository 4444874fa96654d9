#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cluster/cluster_state.h"
#include "cost/ownership.h"
#include "report/report.h"
#include "sizing/advice.h"

namespace snug {

void add_owners_data(Report& report, const Ownership& survey, const Pricing& pricing);

}  // namespace snug
