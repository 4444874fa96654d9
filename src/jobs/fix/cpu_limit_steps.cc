// Removing CPU limits, and the places where that would do harm or not last.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "config/rule_ids.h"
#include "fix/pod_plan.h"
#include "kube/admission.h"
#include "sizing/thresholds.h"

namespace snug {
namespace {

bool has_default_limit(const PodPlan& pod, const ContainerPlan& own) {
  const Defaults& defaults = pod.choice.policy.sizing.defaults;
  const auto entries = defaults.entries_for(own.advice().key, own.container().role);
  const auto nodes = defaults.node_count(pod.choice.state.inventory());
  return defaults.choose(entries, nodes).resources.limits.cpu.has_value();
}

std::optional<std::string> why_it_stays(const PodPlan& pod, const ContainerPlan& own) {
  if (const auto& ties = own.advice().cpu_limit_ties; !ties.empty()) return ties.front().reason;
  // The pods are older than what would put it back.
  if (const auto demand = limit_demand(pod.workload, Resource::kCpu)) return demand->reason;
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
    if (!(own.today.limits.cpu > 0) || own.frozen.cpu ||
        pod.is_muted(rule_id::kCpuLimitSet, &own) ||
        pod.choice.policy.sizing.for_container(own.advice().key).cpu_limit != CpuLimitRule::kNone) {
      continue;
    }
    const bool by_rule =
        own.container().role != Role::kInit && pod.choice.wants(rule_id::kCpuLimitSet);
    if (!by_rule && !(own.is_measured(Resource::kCpu) && pod.choice.wants(kAdviceFix))) continue;
    const std::string rule(by_rule ? rule_id::kCpuLimitSet : kAdviceFix);
    if (pod.on_fargate() && !has(pod.choice.options.only, rule_id::kCpuLimitSet)) continue;
    if (const auto reason = why_it_stays(pod, own)) {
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

// --only can take a limit without its request.
void keep_guaranteed(PodPlan& pod) {
  for (ContainerPlan& own : pod.containers) {
    const auto& ties = own.advice().cpu_limit_ties;
    if (std::ranges::count(ties, CpuLimitTie::Kind::kPinned, &CpuLimitTie::kind) == 0 ||
        !own.moves(Resource::kMemory)) {
      continue;
    }
    own.set_request(Resource::kMemory, own.next.limits.memory,
                    {own.limit_motive.memory.rule,
                     "Its memory request is set by the limit, so that the pod stays Guaranteed."});
  }
}

}  // namespace snug
