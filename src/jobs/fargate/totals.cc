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

Money monthly_of(const Bill& bill, Total amounts, const FargateScan& scan) {
  if (bill.is_between_runs() || (!bill.size && bill.charges.pods == 0)) return std::nullopt;
  return scan.monthly(amounts);
}

}  // namespace snug
