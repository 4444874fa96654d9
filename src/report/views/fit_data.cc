#include "report/views/fit_data.h"

#include <cmath>

namespace snug {
namespace {

Doc money_of(std::optional<double> amount) {
  return amount ? Doc(std::round(*amount * 100) / 100 + 0.0) : Doc();
}

Doc amounts_of(const Total& total) {
  return Doc::map({{"cpu_millicores", total.cpu}, {"memory_bytes", total.memory}});
}

Doc load_document(const PoolLoad& load, bool uses_suggested) {
  return Doc::map({{"pods", load.pods},
                   {"requested", amounts_of(load.requested)},
                   {"suggested", uses_suggested ? amounts_of(load.suggested) : Doc()},
                   {"change_out_of_reach", uses_suggested ? amounts_of(load.out_of_reach) : Doc()},
                   {"used", load.used ? amounts_of({std::llround(load.used->cpu),
                                                    std::llround(load.used->memory)})
                                      : Doc()},
                   {"pods_without_history", load.pods_without_history}});
}

Doc stranded_documents(const std::vector<StrandedPods>& stranded) {
  Doc list = Doc::list();
  for (const StrandedPods& pods : stranded) {
    list.push(Doc::map({{"namespace", pods.workload.ns},
                        {"kind", pods.workload.kind},
                        {"workload", pods.workload.name},
                        {"pods", pods.pods},
                        {"reason", pods.reason}}));
  }
  return list;
}

Doc map_of(const auto& entries) {
  Doc map = Doc::map();
  for (const auto& [key, value] : entries) map.set(key, value);
  return map;
}

// The scalars, which the flat table shares.
Doc option_figures(const PoolFit& pool, const FitOption& option) {
  return Doc::map(
      {{"instance", text_or_null(option.instance)},
       {"current", option.is_todays},
       {"nodes", option.to_buy()},
       {"lower_bound", option.lower_bound},
       {"binds", text_or_null(option.binds)},
       {"nodes_any_order", option.count_for_any_order},
       {"nodes_surviving_loss", option.count_to_survive_loss},
       {"nodes_at_hpa_max", pool.hpa_growth > 0 ? option.count_at_hpa_maximum : option.to_buy()},
       {"monthly", money_of(option.monthly())},
       {"monthly_change", money_of(pool.monthly_change(option))},
       {"allocatable_cpu_millicores", option.node.allocatable.cpu},
       {"allocatable_memory_bytes", option.node.allocatable.memory},
       {"allocatable_from", option.origin},
       {"max_pods", option.max_pods}});
}

Doc option_document(const PoolFit& pool, const FitOption& option) {
  Doc taints = Doc::list();
  for (const Taint& taint : option.node.taints) {
    taints.push(Doc::map({{"key", taint.key}, {"value", taint.value}, {"effect", taint.effect}}));
  }
  Doc fills = Doc::list();
  for (const FilledNode& fill : option.fills) {
    fills.push(Doc::map({{"zone", text_or_null(fill.zone)},
                         {"pods", fill.pods},
                         {"requested", amounts_of(fill.requested)},
                         {"daemonsets", amounts_of(fill.by_daemons)}}));
  }
  Doc document = option_figures(pool, option);
  document.set("best", &option == best_option(pool));
  document.set("zones", Doc::list_of(option.zones));
  document.set("labels", map_of(option.node.meta.labels.entries));
  document.set("taints", std::move(taints));
  document.set("other_allocatable", map_of(option.node.other_allocatable));
  document.set("unplaced", stranded_documents(option.stranded));
  document.set("cautions", Doc::list_of(option.cautions));
  document.set("fills", std::move(fills));
  return document;
}

Doc pool_document(const PoolFit& pool, bool uses_suggested) {
  Doc options = Doc::list();
  for (const FitOption& option : pool.options) options.push(option_document(pool, option));
  return Doc::map({{"name", pool.name},
                   {"nodes", pool.nodes},
                   {"instances", map_of(pool.instances)},
                   {"spot", pool.spot},
                   {"monthly", money_of(pool.monthly)},
                   {"allocatable", amounts_of(pool.allocatable)},
                   {"workloads", load_document(pool.workloads, uses_suggested)},
                   {"daemonsets", load_document(pool.daemons, uses_suggested)},
                   {"pending_pods", pool.waiting},
                   {"pods_hpas_can_add", pool.hpa_growth},
                   {"options", std::move(options)},
                   {"not_modelled", Doc::list_of(pool.not_modelled)},
                   {"notes", Doc::list_of(pool.notes)}});
}

Doc flat_row(const Fit& fit, const PoolFit& pool, const FitOption& option) {
  Doc row = Doc::map({{"pool", pool.name},
                      {"nodes_today", pool.nodes},
                      {"monthly_today", money_of(pool.monthly)}});
  for (const Doc& figure : option_figures(pool, option)) row.set(figure.key(), figure);
  std::vector<std::string> unplaced;
  for (const StrandedPods& pods : option.stranded) {
    unplaced.push_back(pods.sentence());
  }
  row.set("currency", fit.pricing.currency);
  row.set("unplaced", join(unplaced, " "));
  row.set("cautions", join(option.cautions, " "));
  row.set("not_modelled", join(pool.not_modelled, " "));
  return row;
}

// One pool with an unknown figure makes the sum unknown.
Doc totals_document(const Fit& fit) {
  const auto sum = [&](auto figure_of) {
    std::optional<double> total = 0;
    for (const PoolFit& pool : fit.pools) {
      const std::optional<double> figure = figure_of(pool, best_option(pool));
      total = total && figure ? std::optional(*total + *figure) : std::nullopt;
    }
    return total;
  };
  using Best = const FitOption*;
  const auto to_buy = sum([](auto&, Best best) { return best ? best->to_buy() : std::nullopt; });
  int nodes = 0;
  for (const PoolFit& pool : fit.pools) nodes += pool.nodes;
  return Doc::map({{"pools", fit.pools.size()},
                   {"nodes", nodes},
                   {"monthly", money_of(sum([](auto& pool, Best) { return pool.monthly; }))},
                   {"best_nodes", to_buy ? Doc(std::llround(*to_buy)) : Doc()},
                   {"best_monthly_change", money_of(sum([](auto& pool, Best best) {
                      return best ? pool.monthly_change(*best) : std::nullopt;
                    }))},
                   {"best_monthly", money_of(sum([](auto&, Best best) {
                      return best ? best->monthly() : std::nullopt;
                    }))}});
}

}  // namespace

void add_fit_data(Report& report, const Fit& fit) {
  Doc pools = Doc::list();
  Doc rows = Doc::list();
  for (const PoolFit& pool : fit.pools) {
    pools.push(pool_document(pool, fit.uses_suggested));
    for (const FitOption& option : pool.options) rows.push(flat_row(fit, pool, option));
  }
  report.document.set("use", fit.uses_suggested ? "suggested" : "current");
  report.document.set("pools", std::move(pools));
  report.document.set("pool_totals", totals_document(fit));
  report.document.set("in_no_pool", stranded_documents(fit.in_no_pool));
  report.document.set("cost", Doc::map({{"currency", fit.pricing.currency},
                                        {"notes", Doc::list_of(fit.pricing.notes)}}));
  report.flat = table_of(flat_row(fit, {}, {}), rows);
}

}  // namespace snug
