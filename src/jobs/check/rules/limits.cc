// Limits that do harm.

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.h"
#include "check/check.h"
#include "config/rule_ids.h"
#include "kube/admission.h"
#include "kube/eks/fargate_sizes.h"
#include "kube/pod_math.h"
#include "sizing/thresholds.h"

namespace snug {
namespace {

bool pod_needs_cpu_limits(const CheckedWorkload& pod) {
  const auto demand = limit_demand(*pod.workload, Resource::kCpu);
  return pod.platform == Platform::kFargate || (demand && demand->by->kind == "ResourceQuota");
}

bool needs_cpu_limit(const ContainerInput& at) {
  return std::ranges::any_of(at.own.advice->cpu_limit_ties,
                             [](const CpuLimitTie& tie) { return tie.step.empty(); });
}

std::string throttling_of(const Advice& advice) {
  const auto& share = advice.evidence.throttled;
  if (!share) return "";
  return fmt::format(" It was throttled in {:.{}f}% of periods.", *share * 100,
                     *share > 0 && *share < 0.01 ? 1 : 0);
}

// Empty where the limit can simply go.
std::string fix_for_cpu_limit(const ContainerInput& at) {
  std::vector<std::string> steps;
  if (at.own.request_from.cpu == ValueSource::kLimit) steps.emplace_back("write the request out");
  for (const CpuLimitTie& tie : at.own.advice->cpu_limit_ties) steps.push_back(tie.step);
  return steps.empty() ? "" : fmt::format("First {}, then remove the limit.", join(steps, " and "));
}

bool gives_cpu_limit(const LimitRangeItem& item) { return item.defaults.limits.cpu > 0; }

bool has_default_cpu_limit(const LimitRange* range) {
  return std::ranges::any_of(range->items, gives_cpu_limit);
}

// For each LimitRange, the most throttled container that has its default.
using Throttled = std::map<const LimitRange*, const Advice*>;

void find_container_cpu_limit(const ContainerInput& at, Throttled& throttled, Reporter& reporter) {
  const Amount& limit = at.resources().limits.cpu;
  if (at.own.effective->role == Role::kInit || !(limit > 0) || needs_cpu_limit(at)) return;
  const ValueSource source = at.own.limit_from.cpu;
  const auto& ranges = at.pod.workload->limit_ranges;
  const auto range = std::ranges::find_if(ranges, has_default_cpu_limit);
  if (source == ValueSource::kLimitRange && range != ranges.end()) {
    const Advice*& worst = throttled[*range];
    if (at.own.advice->evidence.throttled > (worst != nullptr ? worst->evidence.throttled : 0)) {
      worst = at.own.advice;
    }
    return;
  }
  const bool in_pods_only = source != ValueSource::kWritten;
  reporter.add(finding_on(
      at, ValueName{Resource::kCpu, true},
      fmt::format("It has a CPU limit of {}{}.{}", cpu_quantity(*limit),
                  source == ValueSource::kLimitRange ? ", from a LimitRange's default"
                  : in_pods_only                     ? " in its pods, but not in their template"
                                                     : "",
                  throttling_of(*at.own.advice)),
      in_pods_only ? "Remove it from what sets it, and replace the pods." : fix_for_cpu_limit(at)));
}

// Those where a quota or Fargate wants a CPU limit on every pod.
std::set<std::string_view> namespaces_needing_cpu_limits(const RuleInput& input) {
  std::map<std::string_view, bool> by_pods;
  for (const CheckedWorkload& pod : input.workloads) {
    bool& all_do = by_pods.try_emplace(pod.workload->key.ns, true).first->second;
    all_do = all_do && pod_needs_cpu_limits(pod);
  }
  std::set<std::string_view> found;
  for (const auto& [ns, all_do] : by_pods) {
    if (all_do) found.insert(ns);
  }
  for (const Quota& quota : input.state.inventory().quotas) {
    if (quota.hard.limits.cpu) found.insert(quota.meta.ns);
  }
  return found;
}

void find_default_cpu_limits(const RuleInput& input, Throttled& throttled, Reporter& reporter) {
  const std::vector<LimitRange>& ranges = input.state.inventory().limit_ranges;
  if (ranges.empty() || input.policy.sizing.cpu_limit != CpuLimitRule::kNone) return;
  const std::set<std::string_view> needing = namespaces_needing_cpu_limits(input);
  for (const LimitRange* range : in_scope(input.state, ranges, &Workload::limit_ranges)) {
    const std::string& ns = range->meta.ns;
    if (!has_default_cpu_limit(range) || needing.contains(ns) ||
        input.policy.platform.of_namespace(ns) == Platform::kFargate) {
      continue;
    }
    const LimitRangeItem& item = *std::ranges::find_if(range->items, gives_cpu_limit);
    std::string message = fmt::format("It gives a CPU limit of {} to each container that has none.",
                                      cpu_quantity(*item.defaults.limits.cpu));
    if (const Advice* worst = throttled[range]) {
      message += fmt::format(" The worst hit is {}.{}", worst->key.text(), throttling_of(*worst));
    }
    reporter.add(finding_on(range->meta, item.line, std::move(message),
                            "Remove cpu from its default and its max, and keep defaultRequest."));
  }
}

void find_cpu_limits(const RuleInput& input, Reporter& reporter) {
  Throttled throttled;
  for (const CheckedWorkload& pod : input.workloads) {
    for (const CheckedContainer& own : pod.containers) {
      find_container_cpu_limit({input.policy, pod, own}, throttled, reporter);
    }
    const Amount& limit = pod.workload->spec.pod_level.limits.cpu;
    if (limit > 0 && !pod_needs_cpu_limits(pod) &&
        input.policy.sizing.for_container({pod.workload->key}).cpu_limit == CpuLimitRule::kNone) {
      reporter.add(finding_on(*pod.workload, "", {},
                              fmt::format("The pod has a CPU limit of {}.", cpu_quantity(*limit))));
    }
  }
  find_default_cpu_limits(input, throttled, reporter);
}

void find_tight_memory_limit(const ContainerInput& at, Reporter& reporter) {
  Amount limit = at.memory_limit();
  const Advice& advice = *at.own.advice;
  const auto size = advice.fargate ? advice.fargate->current : std::nullopt;
  const bool by_size = size && (!(limit > 0) || limit > largest_request(*size).memory);
  if (by_size) limit = largest_request(*size).memory;
  if (!(limit > 0)) return;
  const Bytes peak = hard_peak(advice);
  const auto report = [&](const std::string& fact, Severity severity) {
    const Amount wanted = advice.suggested ? advice.suggested->limits.memory : std::nullopt;
    const ValueSource source = at.own.limit_from.memory;
    std::string fix = wanted > limit ? "Raise it to " + memory_quantity(*wanted) + "." : "";
    if (advice.fargate) {
      fix = fmt::format("Raise the request and the limit{}: Fargate goes by the request.",
                        wanted > limit ? " to " + memory_quantity(*wanted) : "");
    }
    reporter.add(
        finding_on(
            at, ValueName{Resource::kMemory, true},
            fmt::format("Its memory limit is {}{}, and {}.", memory_quantity(*limit),
                        by_size                              ? ", by its pod's Fargate size"
                        : source == ValueSource::kLimitRange ? ", from a LimitRange's default"
                        : source == ValueSource::kPodLevel   ? ", for the whole pod"
                                                             : "",
                        fact),
            fix),
        severity);
  };
  // A kill at a lower limit has been dealt with.
  const auto& kills = advice.evidence.kills;
  const auto at_this_limit =
      std::ranges::count_if(kills, [&](const Kill& kill) { return kill.limit >= limit; });
  const bool at_unknown_limit =
      std::ranges::any_of(kills, [](const Kill& kill) { return !kill.limit; });
  const Amount heap = at.own.effective->runtime.java_heap();
  if (at_this_limit > 0) {
    report("it was OOM-killed " + (at_this_limit == 1 ? "once" : count_of(at_this_limit, "time")),
           Severity::kError);
  } else if (at_unknown_limit && may_have_hit_limit(peak, *limit)) {
    report("it peaked at " + format_memory(peak) + " and was OOM-killed", Severity::kWarning);
  } else if (is_near_limit(peak, *limit)) {
    report("it peaked at " + format_memory(peak), Severity::kWarning);
  } else if (heap >= limit) {
    report("its Java heap alone may grow to " + format_memory(*heap), Severity::kWarning);
  }
}

}  // namespace

std::vector<Rule> limits_rules() {
  return {
      {{rule_id::kCpuLimitSet, "limits", Severity::kWarning,
        "An app container, a sidecar, a pod or a LimitRange's default has a CPU limit. It is "
        "accepted on Fargate, under a quota on limits.cpu, in a Guaranteed pod with whole cores, "
        "and where the policy's cpuLimit is keep or equal.",
        "A CPU limit pauses the container even when the node is idle, which adds latency. The "
        "request alone protects its neighbours.",
        "Remove resources.limits.cpu and keep the request."},
       find_cpu_limits},
      {{rule_id::kMemoryLimitTight, "limits", Severity::kWarning,
        "Memory peaked above 90% of the limit, or -Xmx fills the limit. An OOM kill at that limit "
        "is an error. On Fargate the pod's size is a limit too.",
        "A container that reaches its memory limit is killed.",
        "Raise resources.limits.memory; 'snug recommend' gives the number."},
       for_each_container(find_tight_memory_limit)},
  };
}

}  // namespace snug
