#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/bill.h"
#include "report/table.h"

namespace snug {

// Of a namespace, or of all that is in scope.
struct FargateTotal {
  Charges charges;
  double drop_saving = 0;     // Of the Drops that usage does not rule out.
  double allowed_saving = 0;  // Of those that it allows.
  Charges out_of_reach;       // The parts that are in workloads the team cannot change.
  double saving_out_of_reach = 0;

  void add(const Bill& bill);
};

FargateTotal total_of(const FargateScan& scan);
std::map<std::string, FargateTotal> totals_by_namespace(const FargateScan& scan);

// A month of some of the bill's charges. Nothing without a price, a size or a running Job.
std::optional<double> monthly_of(const Bill& bill, Total amounts, const FargateScan& scan);

// The document's `fargate`.
Doc fargate_document(const FargateScan& scan);
// One row a workload.
Table flat_bills(const FargateScan& scan);

}  // namespace snug
