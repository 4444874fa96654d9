// Removing CPU limits, and the places where that would do harm or not last.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "plan/steps.h"
#include "sizing/signs.h"

namespace snug {
namespace {

constexpr const char* kRule = "cpu-limit-set";

bool may_be_pinned(const ContainerPlan& own) {
  return own.container().role != Role::kInit &&
         may_have_own_cores(own.today.limits.cpu, own.advice());
}

std::optional<std::string> why_namespace_needs_it(const Workload& workload) {
  for (const Quota* quota : workload.quotas) {
    if (!quota->hard.limits.cpu) continue;
    return fmt::format(
        "ResourceQuota {} refuses pods with no CPU limit. Take limits.cpu out of it first.",
        quota->meta.name);
  }
  for (const LimitRange* range : workload.limit_ranges) {
    for (const LimitRangeItem& item : range->items) {
      if (item.defaults.limits.cpu) {
        return fmt::format(
            "LimitRange {} gives a CPU limit of {} to each container that has none. Take cpu out "
            "of its default and its max first.",
            range->meta.name, cpu_quantity(*item.defaults.limits.cpu));
      }
      if (!item.max.cpu && !item.max_ratio.cpu) continue;
      return fmt::format(
          "LimitRange {} refuses pods with no CPU limit. Take cpu out of its {} first.",
          range->meta.name, item.max.cpu ? "max" : "maxLimitRequestRatio");
    }
  }
  return std::nullopt;
}

bool has_default_limit(const PodPlan& pod, const ContainerPlan& own) {
  const Defaults& defaults = pod.choice.policy.sizing.defaults;
  const auto entries = defaults.entries_for(own.advice().key, own.container().role);
  const auto nodes = defaults.node_count(pod.choice.estate.inventory());
  return defaults.choose(entries, nodes).resources.limits.cpu.has_value();
}

std::optional<std::string> why_it_stays(const PodPlan& pod, const ContainerPlan& own) {
  if (auto reason = why_namespace_needs_it(pod.workload)) return reason;
  if (const auto& readers = own.container().limit_readers.cpu; !readers.empty()) {
    return fmt::format(
        "{} comes from the CPU limit, and would become the node's core count. Set it to a number "
        "first.",
        join(readers, " and "));
  }
  if (!own.is_measured(Resource::kCpu) && has_default_limit(pod, own)) {
    return "The policy's defaults give it a CPU limit. Take that out of them first.";
  }
  if (!own.written.limits.cpu) {
    return "Its CPU limit is in its pods and not in their template. Remove it from what sets it, "
           "and replace the pods.";
  }
  return std::nullopt;
}

}  // namespace

void remove_cpu_limits(PodPlan& pod) {
  for (ContainerPlan& own : pod.containers) {
    if (!(own.today.limits.cpu > 0) || own.frozen.cpu || pod.is_muted(kRule, &own) ||
        pod.choice.policy.sizing.for_container(own.advice().key).cpu_limit != CpuLimitRule::kNone) {
      continue;
    }
    const bool by_rule = own.container().role != Role::kInit && pod.choice.wants(kRule);
    if (!by_rule && !(own.is_measured(Resource::kCpu) && pod.choice.wants(kAdviceFix))) continue;
    const std::string rule(by_rule ? kRule : kAdviceFix);
    if (pod.on_fargate()) {
      if (!has(pod.choice.options.only, kRule)) continue;
      pod.hold(&own, rule, "On Fargate a CPU limit should equal its request, so it stays.");
    } else if (const auto reason = why_it_stays(pod, own)) {
      pod.hold(&own, rule, *reason);
    } else {
      std::string why = kWhyNoCpuLimit;
      if (const auto& share = own.advice().evidence.throttled; share >= kThrottledNoticeably) {
        why += fmt::format(" It was throttled in {:.0f}% of periods.", *share * 100);
      }
      if (!own.written.requests.cpu) why += " The limit was its request, which is now written out.";
      own.set_limit(Resource::kCpu, std::nullopt, {rule, why});
    }
  }
}

// Pinning needs the whole pod to be Guaranteed, so its other containers are bound too.
void keep_pinned_cores(PodPlan& pod) {
  const auto pinned = std::ranges::find_if(pod.containers, may_be_pinned);
  if (pod.choice.options.allow_unpinning || pod.on_fargate() || pinned == pod.containers.end() ||
      pod.workload.spec.pod_level != Resources{} ||
      qos_of(pod.spec(&ContainerPlan::today)) != Qos::kGuaranteed) {
    return;
  }
  const std::string reason = fmt::format(
      "The pod is Guaranteed and {} has whole CPUs, so it may have cores to itself, and would "
      "lose them. If its nodes do not run the static CPU manager, add --allow-unpinning.",
      pinned->name());
  for (ContainerPlan& own : pod.containers) {
    if (!own.next.limits.cpu) pod.hold(&own, own.limit_motive.cpu.rule, reason);
    if (own.next.limits.cpu) pod.undo(own, Resource::kCpu, reason);
    own.undo(Resource::kCpu);
    if (!own.next.limits.memory) pod.undo(own, Resource::kMemory, reason);
    own.set_request(Resource::kMemory, own.next.limits.memory,
                    {own.limit_motive.memory.rule,
                     "Its memory request is set by the limit, so that the pod stays Guaranteed."});
  }
}

}  // namespace snug
