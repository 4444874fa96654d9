// Pods that a LimitRange or a quota refuses. The workload itself is accepted, so nothing fails
// until its pods are made.

#include <fmt/format.h>

#include "base/text.h"
#include "check/check.h"
#include "kube/admission.h"
#include "kube/edit.h"
#include "kube/pod_math.h"
#include "kube/quotas.h"

namespace snug {
namespace {

// False for a pod that the server has stored and that no controller will make again.
bool makes_new_pods(const Workload& workload) {
  return workload.key.kind != kStaticPod &&
         (workload.key.kind != "Pod" || !workload.meta->is_stored());
}

void report_refusals(const CheckedWorkload& pod, Refusal::By by, Reporter& reporter) {
  for (const Refusal& refusal : refusals(*pod.written, *pod.workload)) {
    if (refusal.by != by) continue;
    const Container* own =
        refusal.container.empty() ? nullptr : pod.written->find(refusal.container);
    const Origin origin = own == nullptr  ? Origin{}
                          : refusal.value ? own->origin_of(*refusal.value)
                                          : own->origin();
    reporter.add(finding_on(
        *pod.workload, refusal.container, origin, refusal.message,
        refusal.value ? "" : "Set that, or give the namespace a LimitRange with defaults."));
  }
}

// The API server wants min <= defaultRequest <= default <= max.
void find_disorder(const LimitRange& range, const LimitRangeItem& item, Resource which,
                   Reporter& reporter) {
  std::pair<std::string_view, Amount> lower;
  for (const auto& bound : {std::pair<std::string_view, Amount>{"min", item.min[which]},
                            {"defaultRequest", item.defaults.requests[which]},
                            {"default", item.defaults.limits[which]},
                            {"max", item.max[which]}}) {
    if (!bound.second) continue;
    if (lower.second > bound.second) {
      reporter.add(finding_on(
          range.meta, item.line,
          fmt::format("Its {} {} of {} is above its {} of {}, so the API server refuses it.",
                      name_of(which), lower.first, quantity_of(which, *lower.second), bound.first,
                      quantity_of(which, *bound.second)),
          "Keep min, defaultRequest, default and max in rising order."));
      return;
    }
    lower = bound;
  }
}

void find_limit_range_conflicts(const RuleInput& input, Reporter& reporter) {
  for (const CheckedWorkload& pod : input.workloads) {
    if (pod.workload->limit_ranges.empty() || !makes_new_pods(*pod.workload)) continue;
    report_refusals(pod, Refusal::By::kLimitRange, reporter);
  }
  for (const LimitRange* range :
       in_scope(input.state, input.state.inventory().limit_ranges, &Workload::limit_ranges)) {
    for (const LimitRangeItem& item : range->items) {
      for (const Resource which : kResources) find_disorder(*range, item, which, reporter);
    }
  }
}

void find_quota_conflicts(const RuleInput& input, Reporter& reporter) {
  QuotaLedger ledger;
  for (const CheckedWorkload& pod : input.workloads) {
    const Workload& workload = *pod.workload;
    if (workload.quotas.empty() || !makes_new_pods(workload)) continue;
    report_refusals(pod, Refusal::By::kQuota, reporter);
    ledger.count(workload, admitted(*pod.written, workload.limit_ranges));
  }
  for (const auto& [quota, value, needed] : ledger.excesses()) {
    reporter.add(
        finding_on(quota->meta, 0,
                   fmt::format("It allows {} of {}, and the workloads' replicas need {}.",
                               quantity_of(value.resource, *quota->hard[value]),
                               text_of(path_of(value)), format_amount(value.resource, needed))));
  }
}

}  // namespace

std::vector<Rule> namespaces_rules() {
  return {
      {{"limitrange-conflict", "namespace", Severity::kError,
        "A container or pod breaks a LimitRange's min, max or ratio, or requests more than its "
        "default limit; or a LimitRange contradicts itself.",
        "The API server accepts the workload and then refuses each of its pods.",
        "Change the container's resources, or the LimitRange."},
       find_limit_range_conflicts},
      {{"quota-conflict", "namespace", Severity::kError,
        "A container lacks a value that a ResourceQuota counts, or one pod or all replicas need "
        "more than it allows. A quota with scopes counts only the pods that they take in.",
        "The API server accepts the workload and then refuses its pods.",
        "Lower the amounts or the replicas, or raise the quota."},
       find_quota_conflicts},
  };
}

}  // namespace snug
