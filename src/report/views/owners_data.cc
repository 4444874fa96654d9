#include "report/views/owners_data.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "cost/money.h"
#include "kube/injectors.h"
#include "report/views/money.h"
#include "report/views/owner_data.h"

namespace snug {
namespace {

// A request that a VPA sets stays as it is, whoever can change the workload.
OwnedSum sum_of(std::span<const Advice> rows, bool has_history) {
  OwnedSum sum;
  for (const Advice& row : rows) {
    OwnedSum own{.current = reserved_today(row)};
    if (has_history && row.suggested) {
      own.suggested = reserved_after(row, Reach::kOwner);
      own.monthly_change = monthly_change(row, Reach::kOwner);
    }
    sum.add(own);
    sum.pods = std::max(sum.pods, row.reserving);
  }
  return sum;
}

// An operator's pods have no template to compare with, so there the name decides.
bool is_injected(const Advice& row, const Workload& workload) {
  return row.injected || (workload.pod_template == nullptr && workload.key.kind != "Pod" &&
                          injector_of(row.key.container) != nullptr);
}

InjectedSidecar sidecar_named(const std::string& container) {
  InjectedSidecar sidecar{.container = container};
  if (const Injector* injector = injector_of(container)) {
    sidecar.injector = injector->name;
    for (const auto& side : {injector->requests, injector->limits}) {
      for (const Resource which : kResources) sidecar.annotations.emplace_back(side[which]);
    }
  }
  return sidecar;
}

Doc with_sum(Doc made, const OwnedSum& sum) {
  const auto suggested = [&](Resource which) {
    return sum.suggested ? Doc((*sum.suggested)[which]) : Doc();
  };
  made.set("pods", sum.pods);
  made.set("cpu_request_millicores", sum.current.cpu);
  made.set("memory_request_bytes", sum.current.memory);
  made.set("suggested_cpu_request_millicores", suggested(Resource::kCpu));
  made.set("suggested_memory_request_bytes", suggested(Resource::kMemory));
  made.set("monthly_change", money_document(sum.monthly_change));
  return made;
}

Doc figures_of(const Workload& workload, const OwnedSum& sum) {
  return with_sum(Doc::map({{"namespace", workload.key.ns},
                            {"kind", workload.key.kind},
                            {"workload", workload.key.name}}),
                  sum);
}

Doc flat_row(const Workload& workload, const OwnedSum& sum, const Pricing& pricing) {
  const Owner& owner = workload.owner;
  Doc row = figures_of(workload, sum);
  row.set("currency", sum.monthly_change ? pricing.currency : "");
  row.set("reach", name_of(owner.reach()));
  row.set("manager", name_of(owner.manager));
  row.set("manager_name", owner.name);
  row.set("setting", owner.setting);
  row.set("sources", sources_in_words(owner));
  row.set("how", owner.how);
  row.set("evidence", join(owner.evidence, "; "));
  return row;
}

}  // namespace

void OwnedSum::add(const OwnedSum& other) {
  pods += other.pods;
  if (other.suggested && !suggested) suggested = current;
  for (const Resource which : kResources) {
    current[which] += other.current[which];
    if (suggested) (*suggested)[which] += other.suggested.value_or(other.current)[which];
  }
  if (other.monthly_change) monthly_change = monthly_change.value_or(0) + *other.monthly_change;
}

OwnerSurvey survey_owners(const ClusterState& state, std::span<const Advice> rows) {
  const bool has_history = !state.history.is_absent();
  std::map<std::pair<bool, OwnerReach>, OwnerGroup> groups;
  std::map<std::string, InjectedSidecar> sidecars;
  for (const Workload* workload : state.workloads()) {
    const std::span<const Advice> own = rows.first(workload->containers.size());
    rows = rows.subspan(own.size());
    const bool is_daemon = workload->key.kind == "DaemonSet";
    const OwnerReach reach = workload->owner.reach();
    OwnerGroup& group =
        groups.try_emplace({is_daemon, reach}, OwnerGroup{reach, is_daemon}).first->second;
    group.members.push_back({workload, sum_of(own, has_history)});
    group.sum.add(group.members.back().sum);
    for (const Advice& row : own) {
      if (row.role == Role::kInit || !is_injected(row, *workload)) continue;
      const std::string& name = row.key.container;
      InjectedSidecar& sidecar = sidecars.try_emplace(name, sidecar_named(name)).first->second;
      sidecar.workloads.push_back(workload->key.text());
      sidecar.sum.add(sum_of({&row, 1}, has_history));
    }
  }
  OwnerSurvey survey;
  for (auto& [key, group] : groups) {
    std::ranges::stable_sort(group.members, std::greater{}, [](const OwnedWorkload& one) {
      return hourly_cost({one.sum.current.cpu, one.sum.current.memory}, {kGibWorthACore, 1});
    });
    survey.groups.push_back(std::move(group));
  }
  for (auto& [name, sidecar] : sidecars) survey.sidecars.push_back(std::move(sidecar));
  return survey;
}

void add_owners_data(Report& report, const OwnerSurvey& survey, const Pricing& pricing) {
  Doc workloads = Doc::list();
  Doc groups = Doc::list();
  Doc rows = Doc::list();
  OwnedSum all;
  for (const OwnerGroup& group : survey.groups) {
    all.add(group.sum);
    groups.push(with_sum(Doc::map({{"reach", name_of(group.reach)},
                                   {"daemonsets", group.is_daemons},
                                   {"workloads", std::ssize(group.members)}}),
                         group.sum));
    for (const auto& [workload, sum] : group.members) {
      Doc entry = figures_of(*workload, sum);
      entry.set("pools", Doc::list_of(workload->pools));
      entry.set("vpa_sets_requests", obstacle_to(*workload) == Obstacle::kVpa);
      entry.set("chain", Doc::list_of(chain_of(*workload)));
      entry.set("owner", traced_owner_document(workload->owner));
      workloads.push(std::move(entry));
      rows.push(flat_row(*workload, sum, pricing));
    }
  }
  Doc sidecars = Doc::list();
  for (const InjectedSidecar& sidecar : survey.sidecars) {
    sidecars.push(with_sum(Doc::map({{"container", sidecar.container},
                                     {"injector", text_or_null(sidecar.injector)},
                                     {"annotations", Doc::list_of(sidecar.annotations)},
                                     {"workloads", Doc::list_of(sidecar.workloads)}}),
                           sidecar.sum));
  }
  Doc totals = with_sum(Doc::map({{"workloads", workloads.children().size()}}), all);
  report.document.set("owners", Doc::map({{"totals", std::move(totals)},
                                          {"groups", std::move(groups)},
                                          {"workloads", std::move(workloads)},
                                          {"sidecars", std::move(sidecars)}}));
  report.flat = table_of(flat_row({}, {}, pricing), rows);
}

}  // namespace snug
