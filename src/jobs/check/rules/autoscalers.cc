// VPAs, Hvpas and HPAs that do harm or cannot work.

#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "check/check.h"
#include "config/rule_ids.h"
#include "kube/hpa_targets.h"

namespace snug {
namespace {

// What an Hvpa makes is judged at the Hvpa, which also shares the work between the two.
bool is_made_by_hvpa(const Meta& meta) { return meta.owner.kind == "Hvpa"; }

std::vector<const Vpa*> vpas_of(const RuleInput& input) {
  auto vpas = in_scope(input.state, input.state.inventory().vpas, &Workload::vpas);
  std::erase_if(vpas, [](const Vpa* vpa) { return is_made_by_hvpa(vpa->meta); });
  return vpas;
}

bool is_in_use(const VpaContainerPolicy& policy) {
  return !policy.off && (policy.controls.cpu || policy.controls.memory);
}

bool has_policy(const Vpa& vpa, const std::string& container) {
  return std::ranges::count(vpa.policies, container, &VpaContainerPolicy::container) > 0;
}

// The first version of the VPA had a selector in place of a target.
std::string target_of(const Vpa& vpa) {
  return vpa.target.empty() ? "its pods" : vpa.target.kind + " " + vpa.target.name;
}

Finding finding_on_policy(const Vpa& vpa, const VpaContainerPolicy& policy, int line,
                          const std::string& fault) {
  Finding finding = finding_on(
      vpa.meta, line,
      fmt::format("Its policy for '{}' of {} {}.", policy.container, target_of(vpa), fault));
  if (policy.container != "*") finding.container = policy.container;
  return finding;
}

// The containers that no policy covers, in words. Empty if there are none.
std::string uncovered_by(const Vpa& vpa, const Workload* target) {
  if (has_policy(vpa, "*")) return "";
  if (vpa.policies.empty()) return "any container";
  if (target == nullptr) return "the other containers";
  std::vector<std::string> names;
  for (const WorkloadContainer& own : target->containers) {
    const Container& container = own.container;
    if (container.role == Role::kApp && !has_policy(vpa, container.name)) {
      names.push_back("'" + container.name + "'");
    }
  }
  return join(names, " and ");
}

void find_scaled_limits(const RuleInput& input, Reporter& reporter) {
  std::map<const Vpa*, const Workload*> targets;
  for (const Workload& workload : input.state.all_workloads()) {
    for (const Vpa* vpa : workload.vpas) targets[vpa] = &workload;
  }
  for (const Vpa* vpa : vpas_of(input)) {
    // On Fargate limits must follow requests.
    const Workload* target = targets[vpa];
    const auto platform = target != nullptr
                              ? platform_of(*target, input.state, input.policy.platform)
                              : input.policy.platform.of_namespace(vpa->meta.ns);
    if (!vpa->updates_pods || platform == Platform::kFargate) continue;
    for (const VpaContainerPolicy& policy : vpa->policies) {
      if (!is_in_use(policy) || policy.requests_only) continue;
      reporter.add(finding_on_policy(*vpa, policy, policy.line, "is not RequestsOnly"));
    }
    const std::string uncovered = uncovered_by(*vpa, target);
    if (uncovered.empty()) continue;
    reporter.add(finding_on(
        vpa->meta, 0,
        fmt::format("It has no policy for {} of {}, and the default is RequestsAndLimits.",
                    uncovered, target_of(*vpa)),
        "Add the container policy {containerName: '*', controlledValues: RequestsOnly}."));
  }
}

void find_caps(const RuleInput& input, Reporter& reporter) {
  for (const Vpa* vpa : vpas_of(input)) {
    for (const VpaContainerPolicy& policy : vpa->policies) {
      std::vector<std::string> caps;
      for (const Resource which : kResources) {
        const Amount& cap = policy.max_allowed[which];
        if (!cap || policy.off || !policy.controls[which]) continue;
        caps.push_back(fmt::format("{} at {}", name_of(which), quantity_of(which, *cap)));
      }
      if (caps.empty()) continue;
      reporter.add(
          finding_on_policy(*vpa, policy, policy.max_allowed_line, "caps " + join(caps, " and ")),
          vpa->updates_pods ? Severity::kWarning : Severity::kInfo);
    }
  }
}

// The autoscaler that scales on this container's usage as a share of its request, if any.
const Hpa* follower_of(const Workload& workload, const Container& container, Resource which) {
  const Hpa* found = nullptr;
  for (const Hpa* hpa : workload.hpas) {
    for (const ResourceMetric& metric : hpa->metrics) {
      if (metric.resource != which || !follows_containers(metric, workload.spec) ||
          !counts_container(metric, container))
        continue;
      // KEDA rewrites the HPA that it makes.
      if (found == nullptr || is_keda(*hpa)) found = hpa;
    }
  }
  return found;
}

void find_conflicts(const RuleInput& input, Reporter& reporter) {
  for (const Workload* workload : input.state.workloads()) {
    for (const Vpa* vpa : workload->vpas) {
      if (is_made_by_hvpa(vpa->meta)) continue;
      std::vector<std::string> clashes;
      for (const Resource which : kResources) {
        for (const WorkloadContainer& own : workload->containers) {
          const Hpa* hpa = follower_of(*workload, own.container, which);
          if (hpa == nullptr || own.container.role != Role::kApp ||
              (vpa->is_hvpa() && is_made_by_hvpa(hpa->meta)) ||
              !vpa->controls(own.container.name, which)) {
            continue;
          }
          clashes.push_back(fmt::format("the {} request that {} {} scales on", name_of(which),
                                        hpa->meta.kind, hpa->meta.name));
          break;
        }
      }
      if (clashes.empty()) continue;
      reporter.add(finding_on(
          *workload, "", vpa->meta.origin,
          fmt::format("{} {} sets {}.", vpa->meta.kind, vpa->meta.name, join(clashes, ", and "))));
    }
  }
}

void find_blind_hpa(const ContainerInput& at, Reporter& reporter) {
  const Container& container = *at.own.effective;
  std::vector<std::string_view> lacking;
  const Hpa* blind = nullptr;
  for (const Resource which : kResources) {
    if (container.resources.requests[which] || at.own.written->has_invalid(which)) continue;
    if (const Hpa* hpa = follower_of(*at.pod.workload, container, which)) {
      blind = hpa;
      lacking.push_back(name_of(which));
    }
  }
  if (blind == nullptr) return;
  reporter.add(finding_on(at, std::nullopt,
                          fmt::format("{} {} scales on {} utilization, and it has no such request.",
                                      blind->meta.kind, blind->meta.name, join(lacking, " and "))));
}

}  // namespace

std::vector<Rule> autoscalers_rules() {
  return {
      {{rule_id::kVpaControlsLimits, "autoscalers", Severity::kWarning,
        "A VPA or Hvpa that updates pods leaves a container without RequestsOnly. A named policy "
        "replaces the one for '*', so each needs it. It is accepted on Fargate.",
        "It scales limits with requests, so after a quiet spell the limits are too low for the "
        "next peak, and the container is throttled or killed.",
        "Set controlledValues: RequestsOnly in every container policy."},
       find_scaled_limits},
      {{rule_id::kVpaMaxAllowed, "autoscalers", Severity::kWarning,
        "A VPA or Hvpa has maxAllowed for a resource that it controls. If it updates no pods, this "
        "is info.",
        "Past the cap the request stops following usage, so the scheduler reserves too little just "
        "when the container needs most.",
        "Remove maxAllowed."},
       find_caps},
      {{"vpa-hpa-conflict", "autoscalers", Severity::kError,
        "A VPA that updates pods sets the request whose utilization an HPA or KEDA follows.",
        "Each undoes the other: a new request changes the utilization, and new replicas change the "
        "usage.",
        "Leave that resource out of the VPA's controlledResources, or give the HPA an AverageValue "
        "target."},
       find_conflicts},
      {{rule_id::kHpaWithoutRequest, "autoscalers", Severity::kError,
        "An HPA or KEDA follows utilization, and a container that it counts has no request.",
        "One container without the request makes the whole metric fail, so it never scales on it.",
        "Set the request, or follow one container with a ContainerResource metric."},
       for_each_container(find_blind_hpa)},
  };
}

}  // namespace snug
