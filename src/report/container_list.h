#pragma once

#include <vector>

#include "report/packed_chart.h"
#include "sizing/advice.h"

namespace snug {

struct ListedContainer {
  Advice advice;
  Cell status;  // "Oversized"
  std::vector<PackedChart> charts;
};

// One cluster's rows of `recommend`, in its order, for a page's table.
struct ContainerList {
  Pricing pricing;
  std::vector<ListedContainer> containers;
};

}  // namespace snug
