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

void add_owners_data(Report& report, const Ownership& survey, const Pricing& pricing) {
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
