#include "report/views/jobs.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include "base/text.h"
#include "kube/ownership.h"
#include "report/table.h"
#include "report/views/money.h"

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

Doc flat_row(const Workload& workload, const OwnedSum& sum, const Pricing& pricing) {
  const Owner& owner = workload.owner;
  Doc row = with_sum(about(workload.key), sum);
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

std::string_view name_of(OwnerReach reach) {
  return reach == OwnerReach::kHere ? "here" : reach == OwnerReach::kSetting ? "setting" : "none";
}

Doc owner_document(const Owner& owner) {
  return Doc::map({{"manager", name_of(owner.manager)},
                   {"name", text_or_null(owner.name)},
                   {"changeable", owner.changeable},
                   {"reach", name_of(owner.reach())},
                   {"setting", text_or_null(owner.setting)}});
}

Doc traced_owner_document(const Owner& owner) {
  Doc sources = Doc::list();
  for (const DeploySource& source : owner.sources) {
    sources.push(Doc::map({{"repository", text_or_null(source.repository)},
                           {"path", text_or_null(source.path)},
                           {"chart", text_or_null(source.chart)},
                           {"revision", text_or_null(source.revision)}}));
  }
  Doc made = owner_document(owner);
  made.set("kind", text_or_null(owner.kind));
  made.set("namespace", text_or_null(owner.ns));
  made.set("release", text_or_null(owner.release));
  made.set("claimed", owner.claimed);
  made.set("how", text_or_null(owner.how));
  made.set("sources", std::move(sources));
  made.set("evidence", Doc::list_of(owner.evidence));
  made.set("managed_by", owner.managed_by ? traced_owner_document(*owner.managed_by) : Doc());
  return made;
}

std::string sources_in_words(const Owner& owner) {
  std::vector<std::string> all;
  for (const DeploySource& source : owner.sources) {
    std::vector<std::string> parts;
    for (const auto& [word, value] :
         {std::pair("", source.repository), std::pair("path ", source.path),
          std::pair("chart ", source.chart), std::pair("at ", source.revision)}) {
      if (!value.empty()) parts.push_back(word + value);
    }
    all.push_back(join(parts, ", "));
  }
  return join(all, "; ");
}

std::string owner_in_words(const Owner& owner) {
  std::string text = owner.how;
  if (!owner.sources.empty()) text += fmt::format(" Source: {}.", sources_in_words(owner));
  if (const auto& above = owner.managed_by; above && above->manager != Manager::kPlatform) {
    text += fmt::format(" That {} comes from {}", owner.kind, manager_in_words(*above));
    text += above->sources.empty() ? "." : fmt::format(" ({}).", sources_in_words(*above));
  }
  return text;
}

std::vector<std::string> chain_of(const Workload& workload) {
  std::vector<std::string> chain;
  const auto add = [&](std::string step) {
    if (!has(chain, step)) chain.push_back(std::move(step));
  };
  if (!workload.pods.empty()) {
    const Meta& pod = workload.pods.front()->meta;
    add("Pod/" + pod.name);
    if (!pod.owner.empty()) add(pod.owner.kind + "/" + pod.owner.name);
  }
  if (workload.key.kind != kStaticPod) add(workload.key.kind + "/" + workload.key.name);
  for (const Owner* at = &workload.owner; at != nullptr; at = at->managed_by.get()) {
    if (at->manager != Manager::kNone) add(manager_in_words(*at));
  }
  return chain;
}

Doc owner_totals_document(const OwnerTotals& totals) {
  return with_sum(Doc::map({{"workloads", totals.workloads}}), totals.sum);
}

Doc group_document(const OwnerGroup& group) {
  return with_sum(Doc::map({{"reach", name_of(group.reach)},
                            {"daemonsets", group.is_daemons},
                            {"workloads", std::ssize(group.members)}}),
                  group.sum);
}

Doc owned_workloads_document(const Ownership& survey) {
  Doc workloads = Doc::list();
  for (const OwnerGroup& group : survey.groups) {
    for (const auto& [workload, sum] : group.members) {
      workloads.push(with(with_sum(about(workload->key), sum),
                          {{"pools", Doc::list_of(workload->pools)},
                           {"vpa_sets_requests", obstacle_to(*workload) == Obstacle::kVpa},
                           {"chain", Doc::list_of(chain_of(*workload))},
                           {"owner", traced_owner_document(workload->owner)}}));
    }
  }
  return workloads;
}

Doc sidecar_document(const InjectedSidecar& sidecar) {
  return with_sum(Doc::map({{"container", sidecar.container},
                            {"injector", text_or_null(sidecar.injector)},
                            {"annotations", Doc::list_of(sidecar.annotations)},
                            {"workloads", Doc::list_of(sidecar.workloads)}}),
                  sidecar.sum);
}

Table flat_owners(const Ownership& survey, const Pricing& pricing) {
  Doc rows = Doc::list();
  for (const OwnerGroup& group : survey.groups) {
    for (const auto& [workload, sum] : group.members) rows.push(flat_row(*workload, sum, pricing));
  }
  return table_of(flat_row({}, {}, pricing), rows);
}

}  // namespace snug
