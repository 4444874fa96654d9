#include "report/workbook/pool_listings.h"

#include <algorithm>

#include "report/views/summary.h"

namespace snug {
namespace {

using enum ListedField::Unit;
using Sum = ListedField::Sum;

Doc pool_name(const Doc& pool) {
  const std::string& cluster = pool["cluster"].text();
  return (cluster.empty() ? "" : cluster + "/") + pool["name"].text();
}

Doc types_of(const Doc& pool) {
  std::vector<std::string> types;
  for (const Doc& count : pool["instances"]) types.push_back(count.key());
  return join(types, ", ");
}

Doc remarks_on(const Doc& pool, const Doc& option, bool with_pools_own) {
  Doc remarks = Doc::list();
  for (const Doc& pods : option["unplaced"]) {
    remarks.push(workload_named(pods) + " " + pods["reason"].text() + ".");
  }
  for (const Doc& caution : option["cautions"]) remarks.push(caution);
  if (!with_pools_own) return remarks;
  if (option.is_null()) remarks.push("No option holds every pod: see Pool options.");
  for (const Doc& gap : pool["not_modelled"]) remarks.push("Not modelled: " + gap.text());
  for (const Doc& note : pool["notes"]) remarks.push(note);
  return remarks;
}

Doc pool_row(const Doc& pool, const Doc& option, bool stands_for_pool) {
  Doc figures = Doc::map();
  for (const Doc& field : option) {
    if (field.is_scalar()) figures.push(field);
  }
  return Doc::map({{"name", pool_name(pool)},
                   {"types", types_of(pool)},
                   {"nodes", pool["nodes"]},
                   {"monthly", pool["monthly"]},
                   {"option", std::move(figures)},
                   {"remarks", remarks_on(pool, option, stands_for_pool)}});
}

// Each pool with its best option, or with each of them.
Doc pool_rows(const Doc& pools, bool only_best) {
  Doc rows = Doc::list();
  for (const Doc& pool : pools) {
    const Doc& options = pool["options"];
    if (only_best) {
      const auto best =
          std::ranges::find_if(options, [](auto& one) { return one["best"].is_true(); });
      rows.push(pool_row(pool, best == options.end() ? Doc() : *best, true));
    } else {
      for (const Doc& option : options) rows.push(pool_row(pool, option, false));
    }
  }
  return rows;
}

ListingPlan pools_plan(bool only_best) {
  ListingPlan plan{
      .name = only_best ? "Pools" : "Pool options",
      .fields = {{"Pool", kText, "name"},
                 {"Type today", kText, "types"},
                 {"Nodes today", kCount, "nodes", Sum{"pool_totals.nodes"}},
                 {"Cost a month today", kMoney, "monthly", Sum{"pool_totals.monthly"}},
                 {only_best ? "Cheapest type" : "Type", kText, "option.instance"},
                 {"Nodes to buy", kCount, "option.nodes", Sum{"pool_totals.best_nodes"}},
                 {"Cost a month", kMoney, "option.monthly", Sum{"pool_totals.best_monthly"}},
                 {"Change a month", kChange, "option.monthly_change",
                  Sum{"pool_totals.best_monthly_change"}},
                 {"Nodes for any order of pods", kCount, "option.nodes_any_order"},
                 {"Nodes to survive losing one", kCount, "option.nodes_surviving_loss"},
                 {"Nodes with HPAs at maximum", kCount, "option.nodes_at_hpa_max"},
                 {"Nodes, lower bound", kCount, "option.lower_bound"},
                 {"What binds", kText, "option.binds"},
                 {"Remarks", kProse, "remarks"}},
      .always_shown = 8};
  if (only_best) return plan;
  for (ListedField& field : plan.fields) field.sum.reset();
  return plan;
}

}  // namespace

std::vector<SheetListing> pool_listings(const Doc& document) {
  std::vector<SheetListing> listings;
  for (const bool only_best : {true, false}) {
    ListingPlan plan = pools_plan(only_best);
    plan.currency = document["cost"]["currency"].text();
    listings.emplace_back(std::move(plan), pool_rows(document["pools"], only_best), document);
  }
  return listings;
}

}  // namespace snug
