// What is mistyped, or contradicts itself, in a pod's own spec.

#include <fmt/format.h>

#include "check/check.h"
#include "config/rule_ids.h"
#include "kube/pod_math.h"

namespace snug {
namespace {

decltype(Rule::find) flaws_of(Flaw::Kind kind) {
  return [kind](const RuleInput& input, Reporter& reporter) {
    for (const CheckedWorkload& pod : input.workloads) {
      const auto report = [&](const std::vector<Flaw>& flaws, const std::string& container) {
        for (const Flaw& flaw : flaws) {
          if (flaw.kind != kind) continue;
          reporter.add(finding_on(*pod.workload, container, flaw.origin, flaw.message));
        }
      };
      report(pod.written->flaws, "");
      for (const Container& own : pod.written->containers) report(own.flaws, own.name);
      for (const CheckedContainer& own : pod.containers) {
        if (own.advice->injected) report(own.written->flaws, own.written->name);
      }
    }
  };
}

void find_requests_above_limits(const CheckedWorkload& pod, Resource which, Reporter& reporter) {
  const auto compare = [&](const std::string& container, const Origin& origin,
                           std::string_view what, Amount amount, std::string_view bound_name,
                           Amount bound) {
    if (!bound || amount <= bound) return;
    reporter.add(finding_on(
        *pod.workload, container, origin,
        fmt::format("{} of {} is above {} of {}.", fmt::format(fmt::runtime(what), name_of(which)),
                    quantity_of(which, *amount), bound_name, quantity_of(which, *bound))));
  };
  const Resources& whole = pod.written->pod_level;
  for (const Container& own : pod.written->containers) {
    const Amount& request = own.resources.requests[which];
    const Amount& limit = own.resources.limits[which];
    if (request > limit) {
      compare(own.name, own.origin_of({which, false}), "Its {} request", request, "its limit",
              limit);
    }
    if (whole.limits[which] && own.role == Role::kApp) {
      compare(own.name, own.origin_of({which, true}), "Its {} limit", limit, "the pod's limit",
              whole.limits[which]);
    }
  }
  if (whole == Resources{}) return;
  compare("", {}, "The pod's {} request", whole.requests[which], "its limit", whole.limits[which]);
  const Total sum = effective_request(admitted(PodSpec{.containers = pod.written->containers}, {}));
  compare("", {}, "The containers' total {} request", sum[which],
          whole.requests[which] ? "the pod's request" : "the pod's limit",
          whole.requests[which] ? whole.requests[which] : whole.limits[which]);
}

}  // namespace

std::vector<Rule> mistakes_rules() {
  return {
      {{rule_id::kRequestAboveLimit, "limits", Severity::kError,
        "A request is above its limit, or containers ask for more than the pod's own resources.",
        "The API server refuses it.", "Lower the first amount, or raise the second."},
       [](const RuleInput& input, Reporter& reporter) {
         for (const CheckedWorkload& pod : input.workloads) {
           for (const Resource which : kResources) find_requests_above_limits(pod, which, reporter);
         }
       }},
      {{rule_id::kQuantityInvalid, "limits", Severity::kError,
        "An amount is not a Kubernetes quantity, such as 1GB or 512mi.",
        "The API server refuses the whole object.",
        "Write CPU like 250m or 2, and memory like 512Mi or 2Gi."},
       flaws_of(Flaw::Kind::kInvalid)},
      {{rule_id::kQuantitySuspicious, "limits", Severity::kError,
        "An amount is valid but off by a unit, such as 128m of memory or 500 CPUs.",
        "The API server accepts it, and then the pod cannot start, fits no node or reserves "
        "nothing.",
        "Write m for millicores, and Mi or Gi for memory."},
       flaws_of(Flaw::Kind::kSuspicious)},
      {{"resources-misplaced", "limits", Severity::kError,
        "A key in or around resources is misspelt or at the wrong depth, such as request for "
        "requests.",
        "The API server refuses the key or drops it, so its amounts are never set.",
        "Each container takes resources.requests and resources.limits."},
       flaws_of(Flaw::Kind::kMisplaced)},
  };
}

}  // namespace snug
