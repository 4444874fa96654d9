#include "fargate/totals.h"

namespace snug {

void FargateTotal::add(const Bill& bill) {
  charges.add(bill.charges);
  const bool is_out_of_reach =
      bill.workload != nullptr && obstacle_to(*bill.workload) != Obstacle::kNone;
  if (is_out_of_reach) out_of_reach.add(bill.charges);
  if (!bill.drop || !bill.drop->saving || bill.drop->offer.is_withheld()) return;
  drop_saving += *bill.drop->saving;
  if (is_out_of_reach) saving_out_of_reach += *bill.drop->saving;
  if (bill.drop->usage_allows == true) allowed_saving += *bill.drop->saving;
}

FargateTotal total_of(const FargateScan& scan) {
  FargateTotal total;
  for (const Bill& bill : scan.bills) total.add(bill);
  return total;
}

std::map<std::string, FargateTotal> totals_by_namespace(const FargateScan& scan) {
  std::map<std::string, FargateTotal> totals;
  for (const Bill& bill : scan.bills) totals[bill.key.ns].add(bill);
  return totals;
}

void FargateCost::add(const FargateCost& cluster) {
  // A cluster with no Fargate pods may have no price, and costs nothing at any.
  const bool is_free = !billed && charges.pods == 0;
  if (cluster.billed || cluster.charges.pods > 0) {
    for (const auto part :
         {&FargateCost::billed, &FargateCost::wasted, &FargateCost::finished,
          &FargateCost::drop_saving, &FargateCost::allowed_saving, &FargateCost::unproven_saving,
          &FargateCost::waste_out_of_reach, &FargateCost::saving_out_of_reach}) {
      this->*part = both(is_free ? 0 : this->*part, cluster.*part);
    }
  }
  charges.add(cluster.charges);
}

FargateCost cost_of(const FargateTotal& total, const FargateScan& scan) {
  if (!scan.rates) return {total.charges};
  return {.charges = total.charges,
          .billed = scan.monthly(total.charges.billed),
          .wasted = scan.monthly(total.charges.wasted),
          .finished = scan.monthly(total.charges.finished_billed),
          .drop_saving = total.drop_saving,
          .allowed_saving = total.allowed_saving,
          .unproven_saving = total.drop_saving - total.allowed_saving,
          .waste_out_of_reach = scan.monthly(total.out_of_reach.wasted),
          .saving_out_of_reach = total.saving_out_of_reach};
}

DropEffect drop_effect(const Bill& bill) {
  if (!bill.drop) return {};
  const bool is_withheld = bill.drop->offer.is_withheld();
  const Total request = is_withheld ? bill.request : bill.drop->request;
  return {{request.cpu, request.memory},
          is_withheld ? std::nullopt : bill.drop->saving,
          bill.drop->usage_allows};
}

Money monthly_of(const Bill& bill, Total amounts, const FargateScan& scan) {
  if (bill.is_between_runs() || (!bill.size && bill.charges.pods == 0)) return std::nullopt;
  return scan.monthly(amounts);
}

}  // namespace snug
