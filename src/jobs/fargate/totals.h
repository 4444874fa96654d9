#pragma once

#include <map>
#include <string>

#include "cost/money.h"
#include "fargate/fargate.h"

namespace snug {

// Of a namespace, or of all that is in scope.
struct FargateTotal {
  Charges charges;
  double drop_saving = 0;     // Of the Drops that are not withheld.
  double allowed_saving = 0;  // Of those that usage allows.
  Charges out_of_reach;       // The parts that are in workloads the team cannot change.
  double saving_out_of_reach = 0;

  void add(const Bill& bill);
};

FargateTotal total_of(const FargateScan& scan);
std::map<std::string, FargateTotal> totals_by_namespace(const FargateScan& scan);

// A total in money, of one cluster or several.
struct FargateCost {
  Charges charges;
  Money billed;
  Money wasted;
  Money finished;
  Money drop_saving;
  Money allowed_saving;
  Money unproven_saving;  // The rest of `drop_saving`: no history is behind it.
  Money waste_out_of_reach;
  Money saving_out_of_reach;

  void add(const FargateCost& cluster);
};

FargateCost cost_of(const FargateTotal& total, const FargateScan& scan);

// The pod's requests and the saving with the bill's Drop. One that is withheld changes nothing.
struct DropEffect {
  Amounts request;  // Nothing, as is all else, for a bill with no Drop.
  Money saving;
  std::optional<bool> usage_allows;
};
DropEffect drop_effect(const Bill& bill);

// A month of some of the bill's charges. Nothing without a price, a size or a running Job.
Money monthly_of(const Bill& bill, Total amounts, const FargateScan& scan);

}  // namespace snug
