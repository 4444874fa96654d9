// A VPA is left to set requests, and nothing else.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "config/rule_ids.h"
#include "fix/pod_plan.h"
#include "sizing/known_need.h"
#include "sizing/thresholds.h"

namespace snug {
namespace {

Path policies_of(const Vpa& vpa) {
  return path_of(vpa.spec_path()) + path_of("resourcePolicy.containerPolicies");
}

const VpaContainerPolicy* policy_named(const Vpa& vpa, std::string_view name) {
  const auto found = std::ranges::find(vpa.policies, name, &VpaContainerPolicy::container);
  return found == vpa.policies.end() ? nullptr : &*found;
}

// A named policy replaces the one for "*".
const VpaContainerPolicy* policy_for(const Vpa& vpa, const std::string& container) {
  const VpaContainerPolicy* named = policy_named(vpa, container);
  return named != nullptr ? named : policy_named(vpa, "*");
}

bool scales_limit(const Vpa& vpa, const ContainerPlan& own, Resource which) {
  const VpaContainerPolicy* policy = policy_for(vpa, own.name());
  return own.container().role != Role::kInit && vpa.controls(own.name(), which) &&
         (policy == nullptr || !policy->requests_only);
}

bool may_fix(const char* rule, const Vpa& vpa, const VpaContainerPolicy* policy,
             const FixChoice& choice) {
  const bool is_named = policy != nullptr && policy->container != "*";
  return choice.may_fix(rule, key_of(vpa.meta), vpa.meta, is_named ? policy->container : "");
}

std::vector<Edit> requests_only_edits(const Vpa& vpa, const FixChoice& choice) {
  std::vector<Edit> edits;
  const auto add = [&](Step entry) {
    edits.push_back(
        {policies_of(vpa) + Path{std::move(entry), {"controlledValues"}}, Doc("RequestsOnly")});
  };
  for (std::size_t at = 0; at < vpa.policies.size(); ++at) {
    const VpaContainerPolicy& policy = vpa.policies[at];
    if (!policy.requests_only && may_fix(rule_id::kVpaControlsLimits, vpa, &policy, choice))
      add({.index = at});
  }
  if (policy_named(vpa, "*") == nullptr &&
      may_fix(rule_id::kVpaControlsLimits, vpa, nullptr, choice)) {
    add({.key = "containerName", .item = "*"});
  }
  return edits;
}

std::vector<Edit> uncapping_edits(const Vpa& vpa, const FixChoice& choice) {
  std::vector<Edit> edits;
  for (std::size_t at = 0; at < vpa.policies.size(); ++at) {
    const VpaContainerPolicy& policy = vpa.policies[at];
    if (policy.max_allowed != Amounts{} && may_fix(rule_id::kVpaMaxAllowed, vpa, &policy, choice)) {
      edits.push_back({policies_of(vpa) + Path{{.index = at}, {"maxAllowed"}}});
    }
  }
  return edits;
}

bool has_week_of(const ContainerPlan& own, Resource which, const FixChoice& choice) {
  const Advice& advice = own.advice();
  return own.is_measured(which) && !advice.is_held(which) && advice.usage &&
         (advice.usage->days >= kDaysToSeeAWeek || choice.policy.sizing.allow_short_history);
}

// Once the VPA stops scaling a limit, the template's own is in force, which can be far lower.
std::optional<std::string> why_limit_would_hurt(const Vpa& vpa, const PodPlan* pod,
                                                const FixChoice& choice) {
  const bool takes_the_risk =
      !vpa.updates_pods || has(choice.options.only, rule_id::kVpaControlsLimits);
  if (pod == nullptr) {
    if (takes_the_risk) return std::nullopt;
    return fmt::format(
        "With RequestsOnly, its target would go back to its own memory limits, which were not "
        "read. Name the target with -f too, or add --only {}.",
        rule_id::kVpaControlsLimits);
  }
  for (const ContainerPlan& own : pod->containers) {
    for (const Resource which : {Resource::kMemory, Resource::kCpu}) {
      const Amount& limit = own.next.limits[which];
      if (!scales_limit(vpa, own, which) || !(limit > 0)) continue;
      if (which == Resource::kCpu && takes_the_risk) continue;
      const std::string effect =
          fmt::format("With RequestsOnly, {} would keep its {} limit of {}", own.name(),
                      name_of(which), quantity_of(which, *limit));
      if (const auto fact = why_too_low(own.advice(), own.container(), which, *limit)) {
        return fmt::format("{}, and {}. Raise that limit first.", effect, *fact);
      }
      if (takes_the_risk || has_week_of(own, which, choice)) continue;
      return fmt::format(
          "{}, and no week of history shows that to be enough. Give one, or add --only {}.", effect,
          rule_id::kVpaControlsLimits);
    }
  }
  return std::nullopt;
}

// A VPA adds 15% to usage, and does not ask whether a node holds that.
std::optional<std::string> why_cap_is_needed(const PodPlan* pod, const FixChoice& choice) {
  constexpr double kVpaMargin = 1.15;
  if (pod == nullptr || has(choice.options.only, rule_id::kVpaMaxAllowed)) return std::nullopt;
  Total largest;
  for (const Node& node : choice.state.inventory().nodes) {
    if (!pod->workload.spec.placement.allows(node)) continue;
    for (const Resource which : kResources) {
      largest[which] = std::max(largest[which], node.allocatable[which]);
    }
  }
  PerResource<double> used;
  bool has_no_peak = false;
  for (const ContainerPlan& own : pod->containers) {
    const Advice& advice = own.advice();
    const Usage usage = advice.usage.value_or(Usage{});
    used.cpu += usage.cpu_p95.value_or(0);
    used.memory += static_cast<double>(usage.memory_max.value_or(0));
    has_no_peak =
        has_no_peak || advice.evidence.memory_growth_per_day || !advice.evidence.kills.empty();
  }
  const auto fills_node = [&](Resource which) {
    return largest[which] > 0 &&
           kVpaMargin * used[which] > 0.9 * static_cast<double>(largest[which]);
  };
  if (!has_no_peak && std::ranges::none_of(kResources, fills_node)) return std::nullopt;
  return fmt::format(
      "Its usage {}, so without maxAllowed the VPA could ask for more than any node has. Add "
      "--only {} to remove it anyway.",
      has_no_peak ? "has no known peak" : "nearly fills the largest node", rule_id::kVpaMaxAllowed);
}

void tie_to_limits(const Vpa& vpa, const PodPlan& pod, TiedChange& tied) {
  for (const ContainerPlan& own : pod.containers) {
    if (!scales_limit(vpa, own, Resource::kMemory)) continue;
    if (own.moves(Resource::kMemory)) tied.containers.push_back(&own);
    if (!(own.next.limits.memory > 0) || own.is_measured(Resource::kMemory)) continue;
    tied.change.cautions.push_back(
        fmt::format("The memory limit of {} then stays at {}, and no history shows that to be "
                    "enough.",
                    own.name(), memory_quantity(*own.next.limits.memory)));
  }
}

void leave_limit(PodPlan& pod, ContainerPlan& own, const Vpa& vpa) {
  const Amount& limit = own.next.limits.memory;
  const bool tightens = limit && !(own.today.limits.memory && limit >= own.today.limits.memory);
  const bool stops_scaling =
      !why_out_of_reach(vpa.meta, &pod.workload) &&
      may_fix(rule_id::kVpaControlsLimits, vpa, policy_for(vpa, own.name()), pod.choice);
  if (!tightens || !scales_limit(vpa, own, Resource::kMemory) || stops_scaling || pod.on_fargate())
    return;
  pod.hold(&own, own.limit_motive.memory.rule,
           fmt::format("{} {} scales its memory limit with the request, so the number would not "
                       "hold. Set it to RequestsOnly first.",
                       vpa.meta.kind, vpa.meta.name));
  own.next.limits.memory = own.today.limits.memory;
}

}  // namespace

void leave_to_vpas(PodPlan& pod) {
  for (const Vpa* vpa : pod.workload.vpas) {
    for (ContainerPlan& own : pod.containers) {
      if (vpa->meta.owner.kind != "Hvpa") leave_limit(pod, own, *vpa);
      for (const Resource which : kResources) {
        const Amount& today = own.today.requests[which];
        const Amount& limit = own.next.limits[which];
        // A missing request is still written.
        if (own.container().role == Role::kInit || !vpa->controls(own.name(), which) ||
            !(today > 0)) {
          continue;
        }
        const std::string reason =
            fmt::format("{} {} sets its {} request when a pod starts, so the written one stays.",
                        vpa->meta.kind, vpa->meta.name, name_of(which));
        if (pod.on_fargate()) {
          pod.undo(own, which, reason);
          own.frozen[which] = true;
        } else if (today != own.next.requests[which] && (!limit || limit >= today)) {
          // One that is in the way of the limit falls with it.
          pod.hold(&own, own.request_motive[which].rule, reason);
          own.next.requests[which] = today;
        }
      }
    }
  }
}

std::optional<TiedChange> fix_vpa(const Vpa& vpa, const PodPlan* pod, const FixChoice& choice,
                                  std::vector<HeldBack>& held_back) {
  // A policy would wake an Hvpa that has no VPA, and a live one that only advises harms nothing.
  const bool is_idle =
      !vpa.updates_pods && (!is_from_file(vpa.meta) || (vpa.is_hvpa() && vpa.policies.empty()));
  if (is_idle || vpa.meta.owner.kind == "Hvpa") return std::nullopt;
  const Workload* target = pod != nullptr ? &pod->workload : nullptr;
  const auto obstacle = why_out_of_reach(vpa.meta, target);
  TiedChange tied{{.workload = target, .object = &vpa.meta}};
  const auto add = [&](const char* rule, std::vector<Edit> edits, const char* why,
                       std::optional<std::string> harm) {
    if (edits.empty()) return false;
    if (obstacle) harm = fmt::format("{} {} {}.", vpa.meta.kind, vpa.meta.name, *obstacle);
    if (harm) {
      held_back.push_back({key_of(vpa.meta), "", rule, *harm});
      return false;
    }
    std::ranges::move(edits, std::back_inserter(tied.change.edits));
    tied.change.rules.emplace_back(rule);
    tied.change.reasons.emplace_back(why);
    return true;
  };
  // On Fargate limits must follow requests.
  const auto platform =
      pod != nullptr ? pod->checked.platform : choice.policy.platform.of_namespace(vpa.meta.ns);
  if (platform != Platform::kFargate &&
      add(rule_id::kVpaControlsLimits, requests_only_edits(vpa, choice),
          "With RequestsOnly, a quiet spell no longer shrinks the limits.",
          why_limit_would_hurt(vpa, pod, choice)) &&
      pod != nullptr) {
    tie_to_limits(vpa, *pod, tied);
  }
  add(rule_id::kVpaMaxAllowed, uncapping_edits(vpa, choice),
      "Without maxAllowed, requests follow usage all the way.", why_cap_is_needed(pod, choice));
  if (tied.change.edits.empty()) return std::nullopt;
  return tied;
}

}  // namespace snug
