// A sheet for each job of an Analysis.

#include <algorithm>

#include "report/views/advice.h"
#include "report/views/jobs.h"
#include "report/views/summary.h"
#include "report/workbook/listing.h"

namespace snug {
namespace {

std::string manager_of(const Owner& owner) {
  return (owner.manager == Manager::kHelm     ? "Helm "
          : owner.manager == Manager::kArgoCd ? "Argo CD "
          : owner.manager == Manager::kFlux   ? "Flux "
          : owner.manager == Manager::kNone   ? "nobody"
                                              : "") +
         owner.name;
}

const char* reach_of(const Owner& owner, bool vpa_sets_requests) {
  if (owner.reach() == OwnerReach::kOutOfReach) return "no";
  if (vpa_sets_requests) return "a VPA sets requests";
  return owner.reach() == OwnerReach::kHere ? "yes" : "by a setting";
}

std::string sources_of(const Owner& owner) {
  std::vector<std::string_view> parts;
  for (const DeploySource& one : owner.sources)
    parts.insert(parts.end(), {one.repository, one.path, one.chart, one.revision});
  std::erase(parts, "");
  return join(parts, " ");
}

void add_place(SheetListing& out, std::string_view cluster, const WorkloadKey& key) {
  out.add("Cluster", Unit::kText, cluster);
  out.add("Namespace", Unit::kText, key.ns);
  out.add("Kind", Unit::kText, key.kind);
}

void add_container(SheetListing& out, const Overview& all, std::string_view cluster,
                   const Advice& advice) {
  const Resources& now = advice.current;
  const Resources next = advice.suggested.value_or(Resources{});
  const Amounts provisional = advice.provisional.value_or(Resources{}).requests;
  const Usage usage = advice.usage.value_or(Usage{});
  const HpaAdvice hpa = advice.hpa.value_or(HpaAdvice{});
  const auto current_sum =
      ColumnSum{all.totals ? std::optional(all.totals->current.has_value()) : std::nullopt,
                "Replicas counted"};
  const auto suggested_sum = [&](std::string_view or_else) {
    return ColumnSum{all.totals ? std::optional(all.totals->is_known()) : std::nullopt,
                     "Replicas counted", or_else};
  };
  const auto money_sum = [&](Money MoneyTotal::*total) {
    return ColumnSum{all.money ? std::optional(((*all.money).*total).has_value()) : std::nullopt};
  };
  const bool has_evidence = all.has_advice || all.totals;
  out.add("Resource", Unit::kText, resource_named(cluster, advice.key));
  out.add("Current CPU", Unit::kMillicores, now.requests.cpu, current_sum);
  out.add("Suggested CPU", Unit::kMillicores, next.requests.cpu, suggested_sum("Current CPU"));
  out.add("Current Mem", Unit::kBytes, now.requests.memory, current_sum);
  out.add("Suggested Mem", Unit::kBytes, next.requests.memory, suggested_sum("Current Mem"));
  out.add("Average CPU", Unit::kMillicores, rounded(usage.cpu_mean, 3));
  out.add("Average Mem", Unit::kBytes, rounded(usage.memory_mean, 0));
  out.add("Peak CPU", Unit::kMillicores, rounded(usage.cpu_max, 3));
  out.add("Peak Mem", Unit::kBytes, usage.memory_max);
  out.add("Owner", Unit::kText, advice.current_known ? manager_of(advice.owner) : "");
  out.add("Replicas counted", Unit::kCount, advice.reserving);
  out.add("Current CPU limit", Unit::kMillicores, now.limits.cpu);
  out.add("Suggested CPU limit", Unit::kMillicores, next.limits.cpu);
  out.add("Current Mem limit", Unit::kBytes, now.limits.memory);
  out.add("Suggested Mem limit", Unit::kBytes, next.limits.memory);
  out.add("Within reach a month", Unit::kChange, settled(monthly_change(advice, Reach::kTeam)),
          money_sum(&MoneyTotal::within_reach));
  out.add("Confidence", Unit::kText, has_evidence ? confidence_cell(advice).text : "");
  out.add("Reasons", Unit::kProse, join(sentences_of(advice.reasons), " "));
  out.add("In danger", Unit::kText, advice.in_danger());
  out.add("Team can change", Unit::kText,
          advice.current_known
              ? reach_of(advice.owner, advice.vpa_owned.cpu || advice.vpa_owned.memory)
              : "");
  out.add("Cost a month", Unit::kMoney, settled(current_cost(advice)),
          money_sum(&MoneyTotal::current));
  out.add("Suggested cost a month", Unit::kMoney, settled(cost_after(advice)),
          money_sum(&MoneyTotal::suggested));
  out.add("Change a month", Unit::kChange, settled(monthly_change(advice)),
          money_sum(&MoneyTotal::change));
  out.add("Current HPA CPU target", Unit::kPercent, hpa.target_percent.cpu);
  out.add("Suggested HPA CPU target", Unit::kPercent, hpa.suggested_target_percent.cpu);
  out.add("Current HPA Mem target", Unit::kPercent, hpa.target_percent.memory);
  out.add("Suggested HPA Mem target", Unit::kPercent, hpa.suggested_target_percent.memory);
  out.add("P95 CPU", Unit::kMillicores, rounded(usage.cpu_p95, 3));
  out.add("History (days)", Unit::kDecimal, advice.usage ? rounded(usage.days, 3) : Doc());
  out.add("Basis", Unit::kText, advice.basis ? name_of(*advice.basis) : "");
  out.add("Replicas", Unit::kCount, advice.replicas);
  add_place(out, cluster, advice.key.workload);
  out.add("Role", Unit::kText, name_of(advice.role));
  out.add("Pools", Unit::kText, join(advice.pools, ", "));
  out.add("Being hurt", Unit::kText, advice.is_being_hurt());
  out.add("Provisional CPU", Unit::kMillicores, provisional.cpu);
  out.add("Provisional Mem", Unit::kBytes, provisional.memory);
  out.add("Confidence reason", Unit::kText, has_evidence ? advice.evidence.confidence_reason : "");
  out.end_row(advice.in_danger() ? Tone::kDanger : Tone::kPlain);
}

void add_owned(SheetListing& out, const OwnedSum& all, std::string_view cluster,
               const Workload& workload, const OwnedSum& sum) {
  const Owner& owner = workload.owner;
  out.add("Workload", Unit::kText, workload_named(cluster, workload.key));
  out.add("Owner", Unit::kText, manager_of(owner));
  out.add("Team can change", Unit::kText, reach_of(owner, obstacle_to(workload) == Obstacle::kVpa));
  out.add("Pods", Unit::kCount, sum.pods, ColumnSum{true});
  out.add("Current CPU, all pods", Unit::kMillicores, sum.current.cpu, ColumnSum{true});
  out.add("Suggested CPU, all pods", Unit::kMillicores, amount_in(sum.suggested, Resource::kCpu),
          ColumnSum{all.suggested.has_value(), "", "Current CPU, all pods"});
  out.add("Current Mem, all pods", Unit::kBytes, sum.current.memory, ColumnSum{true});
  out.add("Suggested Mem, all pods", Unit::kBytes, amount_in(sum.suggested, Resource::kMemory),
          ColumnSum{all.suggested.has_value(), "", "Current Mem, all pods"});
  out.add("Change a month", Unit::kChange, settled(sum.monthly_change),
          ColumnSum{all.monthly_change.has_value()});
  out.add("How to change it", Unit::kProse, owner.how);
  out.add("Source", Unit::kText, sources_of(owner));
  add_place(out, cluster, workload.key);
  out.add("Pools", Unit::kText, join(workload.pools, ", "));
  out.end_row();
}

std::string remarks_on(const PoolFit& pool, const FitOption* option, bool with_pools_own) {
  std::vector<std::string> remarks;
  if (option == nullptr) {
    remarks.emplace_back("No option holds every pod: see Pool options.");
  } else {
    for (const StrandedPods& pods : option->stranded)
      remarks.push_back(workload_named("", pods.workload) + " " + pods.reason + ".");
    remarks.insert(remarks.end(), option->cautions.begin(), option->cautions.end());
  }
  if (with_pools_own) {
    for (const std::string& gap : pool.not_modelled) remarks.push_back("Not modelled: " + gap);
    remarks.insert(remarks.end(), pool.notes.begin(), pool.notes.end());
  }
  return join(remarks, " ");
}

// With `all`, the option is the pool's best, and the rows add up to those totals.
void add_option(SheetListing& out, const PoolTotals* all, const std::string& cluster,
                const PoolFit& pool, const FitOption* option) {
  const auto sum = [&](auto PoolTotals::*total) {
    return all == nullptr ? std::nullopt : std::optional(ColumnSum{Money(all->*total).has_value()});
  };
  std::vector<std::string_view> types;
  for (const auto& [type, count] : pool.instances) types.emplace_back(type);
  out.add("Pool", Unit::kText, (cluster.empty() ? "" : cluster + "/") + pool.name);
  out.add("Type today", Unit::kText, join(types, ", "));
  out.add("Nodes today", Unit::kCount, pool.nodes, sum(&PoolTotals::nodes));
  out.add("Cost a month today", Unit::kMoney, cents_document(pool.monthly),
          sum(&PoolTotals::monthly));
  if (option != nullptr) {
    out.add(all != nullptr ? "Cheapest type" : "Type", Unit::kText, option->instance);
    out.add("Nodes to buy", Unit::kCount, option->to_buy(), sum(&PoolTotals::best_nodes));
    out.add("Cost a month", Unit::kMoney, cents_document(option->monthly()),
            sum(&PoolTotals::best_monthly));
    out.add("Change a month", Unit::kChange, cents_document(pool.monthly_change(*option)),
            sum(&PoolTotals::best_monthly_change));
    out.add("Nodes for any order of pods", Unit::kCount, option->count_for_any_order);
    out.add("Nodes to survive losing one", Unit::kCount, option->count_to_survive_loss);
    out.add("Nodes with HPAs at maximum", Unit::kCount,
            pool.hpa_growth > 0 ? option->count_at_hpa_maximum : option->to_buy());
    out.add("Nodes, lower bound", Unit::kCount, option->lower_bound);
    out.add("What binds", Unit::kText, option->binds);
  }
  out.add("Remarks", Unit::kProse, remarks_on(pool, option, all != nullptr));
  out.end_row();
}

void add_bill(SheetListing& out, const FargateCost& all, std::string_view cluster, const Bill& bill,
              const FargateScan& scan) {
  const DropEffect drop = drop_effect(bill);
  const ColumnSum priced{all.billed.has_value()};
  out.add("Workload", Unit::kText, workload_named(cluster, bill.key));
  out.add("Billed pods", Unit::kCount, bill.charges.pods, ColumnSum{true});
  out.add("CPU request of a pod", Unit::kMillicores, bill.request.cpu);
  out.add("Mem request of a pod", Unit::kBytes, bill.request.memory);
  out.add("Billed CPU (vCPU)", Unit::kDecimal, vcpu_of(bill.size));
  out.add("Billed Mem (GB)", Unit::kDecimal, gb_of(bill.size));
  out.add("Wasted CPU of a pod", Unit::kMillicores, amount_in(bill.wasted, Resource::kCpu));
  out.add("Wasted Mem of a pod", Unit::kBytes, amount_in(bill.wasted, Resource::kMemory));
  out.add("Cost a month", Unit::kMoney, settled(monthly_of(bill, bill.charges.billed, scan)),
          priced);
  out.add("Waste a month", Unit::kMoney, settled(monthly_of(bill, bill.charges.wasted, scan)),
          priced);
  out.add("Drop to CPU", Unit::kMillicores, drop.request.cpu);
  out.add("Drop to Mem", Unit::kBytes, drop.request.memory);
  out.add("Usage allows the drop", Unit::kText, drop.usage_allows);
  out.add("Drop saves a month", Unit::kMoney,
          drop.usage_allows == false ? std::nullopt : settled(drop.saving), priced);
  out.add("What if", Unit::kText, bill.what_if);
  out.add("Notes", Unit::kProse, join(sentences_of(bill.notes), " "));
  out.end_row();
}

void add_finding(SheetListing& out, std::string_view cluster, const Finding& finding) {
  out.add("Severity", Unit::kText, name_of(finding.severity));
  out.add("Rule", Unit::kText, finding.rule);
  out.add("Resource", Unit::kText, resource_named(cluster, {finding.workload, finding.container}));
  out.add("Finding", Unit::kProse, finding.message);
  out.add("Fix", Unit::kProse, finding.fix);
  out.add("Why it matters", Unit::kProse, finding.why);
  out.add("File", Unit::kText, finding.origin.file);
  out.add("Line", Unit::kCount, finding.origin.line > 0 ? Doc(finding.origin.line) : Doc());
  add_place(out, cluster, finding.workload);
  out.end_row(finding.severity == Severity::kError  ? Tone::kDanger
              : finding.severity == Severity::kInfo ? Tone::kDim
                                                    : Tone::kCaution);
}

void add_server(SheetListing& out, std::string_view cluster, const DnsServer& server) {
  out.add("Deployment", Unit::kText, workload_named(cluster, server.key));
  out.add("Run by", Unit::kText, name_of(server.provider));
  out.add("Version", Unit::kText, server.addon_version);
  out.add("Replicas", Unit::kCount, server.replicas);
  out.add("Spreading", Unit::kText, name_of(server.spreading));
  out.add("Autoscaler", Unit::kText,
          server.scaler == DnsScaler::kUnknown ? Doc() : Doc(name_of(server.scaler)));
  out.add("Disruption budget", Unit::kText, server.has_budget);
  out.add("Not checked", Unit::kProse, join(server.unknowns, " "));
  out.add("Before the fix of 'snug dns'", Unit::kProse, join(server.fix.cautions, " "));
  out.end_row();
}

SheetListing resources_listing(Clusters clusters, const Overview& all) {
  SheetListing out({"Resources", all.currency, 15, "Reasons"});
  add_container(out, all, "", {});
  for (const NamedAnalysis& one : clusters) {
    for (const Advice* advice : containers_of(*one.analysis))
      add_container(out, all, one.cluster, *advice);
  }
  return out;
}

SheetListing owners_listing(Clusters clusters, const Overview& all) {
  SheetListing out({"Owners", all.currency, 1, "How to change it"});
  add_owned(out, all.owners->sum, "", {}, {});
  for (const NamedAnalysis& one : clusters) {
    if (!one.analysis->owners) continue;
    for (const OwnerGroup& group : one.analysis->owners->groups) {
      for (const auto& [workload, sum] : group.members)
        add_owned(out, all.owners->sum, one.cluster, *workload, sum);
    }
  }
  return out;
}

// Each pool with its best option, or with each of them.
SheetListing pools_listing(Clusters clusters, const Overview& all, bool only_best) {
  SheetListing out({only_best ? "Pools" : "Pool options", all.currency, 8});
  const PoolTotals* totals = only_best ? &*all.pools : nullptr;
  const FitOption blank;
  add_option(out, totals, "", {}, &blank);
  for (const NamedAnalysis& one : clusters) {
    if (!one.analysis->fit) continue;
    for (const PoolFit& pool : one.analysis->fit->pools) {
      if (only_best) {
        add_option(out, totals, one.cluster, pool, best_option(pool));
        continue;
      }
      for (const FitOption& option : pool.options)
        add_option(out, totals, one.cluster, pool, &option);
    }
  }
  return out;
}

SheetListing fargate_listing(Clusters clusters, const Overview& all) {
  SheetListing out({"Fargate", all.fargate_currency, 10});
  add_bill(out, *all.fargate, "", {}, {});
  for (const NamedAnalysis& one : clusters) {
    const auto& scan = one.analysis->fargate;
    if (!scan) continue;
    for (const Bill& bill : scan->bills) add_bill(out, *all.fargate, one.cluster, bill, *scan);
  }
  for (const NamedAnalysis& one : clusters) {
    if (!one.analysis->fargate) continue;
    for (const UnsupportedWorkload& unfit : one.analysis->fargate->cannot_run) {
      out.add("Workload", Unit::kText, workload_named(one.cluster, unfit.key));
      out.add("Notes", Unit::kProse, "Cannot run on Fargate: " + join(unfit.reasons, " "));
      out.end_row();
    }
  }
  return out;
}

SheetListing findings_listing(const std::vector<NamedRuleResults>& clusters) {
  SheetListing out({"Findings", "", 5, "Fix"});
  add_finding(out, "", {});
  for (const auto& [cluster, results] : clusters) {
    for (const Finding& finding : results->findings) add_finding(out, cluster, finding);
  }
  return out;
}

SheetListing dns_listing(Clusters clusters) {
  SheetListing out({"DNS"});
  add_server(out, "", {});
  for (const NamedAnalysis& one : clusters) {
    if (!one.analysis->dns) continue;
    for (const DnsServer& server : one.analysis->dns->servers) add_server(out, one.cluster, server);
  }
  return out;
}

}  // namespace

std::string resource_named(std::string_view cluster, const ContainerKey& key) {
  return workload_named(cluster, key.workload) + (key.container.empty() ? "" : "/" + key.container);
}

std::vector<SheetListing> subject_listings(const Report& report, const Overview& overview) {
  const Clusters clusters = report.analyses;
  std::vector<SheetListing> listings;
  const auto add = [&](SheetListing listing) {
    listings.emplace_back(std::move(listing)).finish();
  };
  if (overview.lists_containers) add(resources_listing(clusters, overview));
  if (overview.owners) add(owners_listing(clusters, overview));
  if (overview.pools) {
    for (const bool only_best : {true, false}) add(pools_listing(clusters, overview, only_best));
  }
  if (overview.fargate) add(fargate_listing(clusters, overview));
  if (report.rollout) add(rollout_listing(*report.rollout));
  if (listings.empty() && !report.flat.columns.empty()) add(flat_listing(report.flat));
  if (!report.findings.empty()) add(findings_listing(report.findings));
  const auto has_dns = [](const NamedAnalysis& one) { return one.analysis->dns.has_value(); };
  if (std::ranges::any_of(clusters, has_dns)) add(dns_listing(clusters));
  return listings;
}

}  // namespace snug
