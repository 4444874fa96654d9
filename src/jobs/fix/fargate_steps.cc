// What a Fargate size has to spare is paid for, so handing it out needs no history.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "config/rule_ids.h"
#include "fix/pod_plan.h"
#include "kube/eks/fargate_fill.h"
#include "kube/eks/fargate_sizes.h"

namespace snug {
namespace {

bool can_fill(const PodPlan& pod, Resource which) {
  const Resources& whole = pod.workload.spec.pod_level;
  if (whole.requests[which] || whole.limits[which]) return false;
  bool is_filled_by_advice = false;
  bool departs_from_advice = false;
  for (const ContainerPlan& own : pod.containers) {
    // Filling would undo a capped step, and the share of one with no request would be a guess.
    if (own.capped.cpu || own.capped.memory) return false;
    if (own.container().role != Role::kInit && !(own.next.requests[which] > 0)) return false;
    if (!own.is_measured(which)) continue;
    is_filled_by_advice = true;
    departs_from_advice =
        departs_from_advice || own.next.requests[which] != own.advice().suggested->requests[which];
  }
  return !is_filled_by_advice || departs_from_advice;
}

bool passes_a_ceiling(const PodPlan& pod, const PodSpec& filled, Resource which) {
  return std::ranges::any_of(filled.containers, [&](const Container& one) {
    const Settings settings = pod.choice.policy.sizing.for_container({pod.workload.key, one.name});
    return settings.ceilings[which] && one.resources.requests[which] > settings.ceilings[which];
  });
}

void fill_one_resource(PodPlan& pod, Resource which, Total size) {
  // As in the advice, the spare goes to those that were measured, if any were.
  const bool any_measured = std::ranges::any_of(
      pod.containers, [&](const ContainerPlan& own) { return own.is_measured(which); });
  std::vector<std::string> fixed;
  for (const ContainerPlan& own : pod.containers) {
    if (own.advice().injected || own.frozen[which] || !(own.next.requests[which] > 0) ||
        (any_measured && !own.is_measured(which))) {
      fixed.push_back(own.name());
    }
  }
  const auto filled = fill(pod.spec(&ContainerPlan::next), size, fixed);
  if (!filled || passes_a_ceiling(pod, *filled, which)) return;
  const FixMotive motive{
      rule_id::kFargateWaste,
      fmt::format("The pod is billed as {}, and now takes up all of it.", fargate_size_name(size))};
  const std::vector<ContainerPlan> unfilled = pod.containers;
  for (ContainerPlan& own : pod.containers) {
    const Container* wanted = filled->find(own.name());
    if (wanted == nullptr || wanted->resources.requests[which] < own.next.requests[which]) continue;
    own.set_request(which, wanted->resources.requests[which], motive);
    own.set_limit(which, wanted->resources.limits[which], motive);
  }
  if (const auto refusal = refusal_by(pod, which)) {
    pod.containers = unfilled;
    pod.hold(nullptr, rule_id::kFargateWaste,
             "With its size filled, its pods would be refused. " + *refusal);
  }
}

bool may_borrow_cpu(const PodPlan& pod, const ContainerPlan& own) {
  const Advice& advice = own.advice();
  if (own.is_measured(Resource::kCpu)) {
    return advice.suggested->limits.cpu > own.next.requests.cpu;
  }
  const PodBill bill = pod_bill(pod.workload, pod.spec(&ContainerPlan::next));
  return bill.size && bill.request.cpu < bill.size->cpu;
}

}  // namespace

void fill_fargate_size(PodPlan& pod) {
  if (!pod.on_fargate()) return;
  const bool is_known = std::ranges::all_of(
      pod.containers, [](const ContainerPlan& own) { return own.own->written->flaws.empty(); });
  // Where the annotation shows that the arithmetic is off, no fill is known to be free.
  const PodBill bill = pod_bill(pod.workload, pod.spec(&ContainerPlan::next));
  for (const Resource which : kResources) {
    if (bill.size && bill.size == bill.calculated && is_known &&
        pod.may_fix(rule_id::kFargateWaste, nullptr) && can_fill(pod, which)) {
      fill_one_resource(pod, which, *bill.size);
    }
  }
  for (ContainerPlan& own : pod.containers) {
    if (!(own.next.requests.cpu > 0) || own.next.limits.cpu <= own.next.requests.cpu ||
        own.capped.cpu || !pod.may_fix(rule_id::kFargateCpuLimit, &own)) {
      continue;
    }
    if (!has(pod.choice.options.only, rule_id::kFargateCpuLimit) && may_borrow_cpu(pod, own)) {
      pod.hold(&own, rule_id::kFargateCpuLimit,
               fmt::format("It may be using CPU that its size has beyond its request. Raise the "
                           "request, or add --only {}.",
                           rule_id::kFargateCpuLimit));
      continue;
    }
    own.set_limit(
        Resource::kCpu, own.next.requests.cpu,
        {rule_id::kFargateCpuLimit, "On Fargate a CPU limit above the request buys nothing."});
  }
}

}  // namespace snug
