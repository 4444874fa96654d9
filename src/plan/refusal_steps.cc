// A workload is accepted whatever its numbers, and only its pods are refused. So numbers that
// admission would refuse are never written.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "plan/steps.h"

namespace snug {
namespace {

bool is_refusal(const Finding& finding) {
  return is_one_of(finding.rule, {"request-above-limit", "limitrange-conflict", "quota-conflict",
                                  "fargate-too-large"});
}

std::vector<Finding> refusals_of(const PodPlan& pod) {
  std::vector<Finding> found = pod.findings_after();
  std::erase_if(found, [](const Finding& one) { return !is_refusal(one); });
  return found;
}

PodPlan without(PodPlan pod, Resource which) {
  for (ContainerPlan& own : pod.containers) own.undo(which);
  return pod;
}

// Over all its replicas.
double counted(const PodPlan& pod, Resources ContainerPlan::*when, Amounts Resources::*side,
               Resource which) {
  PodSpec spec = pod.spec(when);
  spec.pod_level.requests = spec.pod_level.*side;
  for (Container& own : spec.containers) own.resources.requests = own.resources.*side;
  return static_cast<double>(effective_request(spec)[which]) * pod.workload.replicas;
}

void respect_quota(const Quota& quota, std::span<PodPlan* const> pods, Amounts Resources::*side,
                   Resource which) {
  const Amount& hard = (quota.hard.*side)[which];
  if (!hard) return;
  const auto rise = [&](const PodPlan* pod) {
    return counted(*pod, &ContainerPlan::next, side, which) -
           counted(*pod, &ContainerPlan::today, side, which);
  };
  double today = 0;
  double change = 0;
  for (const PodPlan* pod : pods) {
    today += counted(*pod, &ContainerPlan::today, side, which);
    change += rise(pod);
  }
  const Amount& used = (quota.used.*side)[which];
  const double needed = std::max(today, static_cast<double>(used.value_or(0))) + change;
  if (needed <= static_cast<double>(*hard)) return;
  const std::string reason = fmt::format(
      "The namespace would need {} of {} {}, and ResourceQuota {} allows {}. Raise it first.",
      format_amount(which, needed), name_of(which),
      side == &Resources::requests ? "requests" : "limits", quota.meta.name,
      quantity_of(which, *hard));
  for (PodPlan* pod : pods) {
    if (rise(pod) <= 0) continue;
    for (ContainerPlan& own : pod->containers) pod->undo(own, which, reason);
  }
}

}  // namespace

std::optional<Finding> refusal_by(const PodPlan& pod, Resource which) {
  const std::vector<Finding> found = refusals_of(pod);
  if (found.empty()) return std::nullopt;
  const std::vector<Finding> anyway = refusals_of(without(pod, which));
  for (const Finding& one : found) {
    if (std::ranges::count(anyway, one.message, &Finding::message) == 0) return one;
  }
  return std::nullopt;
}

void avoid_refusals(PodPlan& pod) {
  for (const Resource which : kResources) {
    const auto moves = [&](const ContainerPlan& own) { return own.moves(which); };
    while (std::ranges::any_of(pod.containers, moves)) {
      const auto refusal = refusal_by(pod, which);
      if (!refusal) break;
      const auto named =
          std::ranges::find(pod.containers, refusal->container, &ContainerPlan::name);
      // A Fargate size is shared out as a whole.
      const bool is_one = !pod.on_fargate() && named != pod.containers.end() && moves(*named);
      for (ContainerPlan& own : pod.containers) {
        if (is_one && &own != &*named) continue;
        pod.undo(own, which,
                 fmt::format("With the new {} numbers its pods would be refused. {}",
                             name_of(which), refusal->message));
      }
    }
  }
}

void respect_quotas(std::span<PodPlan> pods) {
  std::map<const Quota*, std::vector<PodPlan*>> by_quota;
  for (PodPlan& pod : pods) {
    for (const Quota* quota : pod.workload.quotas) {
      if (!quota->scoped) by_quota[quota].push_back(&pod);
    }
  }
  for (const auto& [quota, counted_pods] : by_quota) {
    for (const Resource which : kResources) {
      respect_quota(*quota, counted_pods, &Resources::requests, which);
      respect_quota(*quota, counted_pods, &Resources::limits, which);
    }
  }
}

}  // namespace snug
