// Containers that lack a request or a limit. A value that is mistyped is not also called missing.

#include <fmt/format.h>

#include "base/text.h"
#include "check/check.h"
#include "config/rule_ids.h"
#include "kube/pod_math.h"
#include "kube/workload_kinds.h"

namespace snug {
namespace {

bool on_fargate(const ContainerInput& at) { return at.pod.platform == Platform::kFargate; }

bool is_init(const ContainerInput& at) { return at.own.effective->role == Role::kInit; }

// With a LimitRange that is newer than the pods, only the pods lack the value.
std::string fix_for_missing(const ContainerInput& at, ValueName value) {
  if (admitted(at.own.written->resources, at.pod.workload->limit_ranges)[value] > 0) {
    return fmt::format("Its pods are older than the {} that new ones get. Replace them.",
                       value.noun());
  }
  const auto& suggested = at.own.advice->suggested;
  const Amount amount = suggested ? (*suggested)[value] : std::nullopt;
  if (on_fargate(at) && value.is_limit && at.resources().requests[value.resource] > 0 &&
      !(amount > 0)) {
    return "On Fargate, set the limit equal to the request, and both above its peak.";
  }
  if (!(amount > 0)) {
    return value.is_limit && at.own.advice->is_measured()
               ? "'snug fix --only memory-limit-missing' adds one from its history."
               : "";
  }
  if (on_fargate(at) && suggested->requests[value.resource] == suggested->limits[value.resource]) {
    return fmt::format(
        "Set its {} request and limit to {}, with the rest of what 'snug recommend' gives its pod.",
        name_of(value.resource), quantity_of(value.resource, *amount));
  }
  return fmt::format("Set resources.{}s.{} to {}.", value.noun(), key_of(value.resource),
                     quantity_of(value.resource, *amount));
}

template <Resource which>
void find_missing_request(const ContainerInput& at, Reporter& reporter) {
  const ValueName request{which, false};
  const Amount& amount = at.resources().requests[which];
  if (is_init(at) || amount > 0 || at.pod_level().requests[which] > 0) return;
  if (at.own.written->has_invalid(which)) return;
  if (amount) {
    // Somebody chose it.
    reporter.add(
        finding_on(at, request,
                   fmt::format("Its {} request is 0, which reserves nothing.", name_of(which))),
        Severity::kWarning);
    return;
  }
  reporter.add(finding_on(at, request, fmt::format("It has no {} request.", name_of(which)),
                          fix_for_missing(at, request)));
}

constexpr ValueName kMemoryLimit{Resource::kMemory, true};

bool lacks_memory_limit(const ContainerInput& at) {
  if (at.memory_limit() > 0 || at.own.written->is_invalid(kMemoryLimit)) return false;
  return at.policy.sizing.for_container(at.own.advice->key).memory_limit != MemoryLimitRule::kNone;
}

void find_missing_memory_limit(const ContainerInput& at, Reporter& reporter) {
  // A chart that was not rendered may have one.
  if (stands_for_inline_values(at.pod.workload->key.kind)) return;
  if (is_init(at) || !lacks_memory_limit(at)) return;
  const Amount& request = at.resources().requests.memory;
  const bool by_default = at.own.request_from.memory == ValueSource::kLimitRange;
  reporter.add(finding_on(
      at, kMemoryLimit,
      request > 0 ? fmt::format("It requests {} of memory{} and has no limit.",
                                memory_quantity(*request), by_default ? " by a LimitRange" : "")
                  : "It has no memory limit.",
      fix_for_missing(at, kMemoryLimit)));
}

void find_limit_only(const ContainerInput& at, Reporter& reporter) {
  // On Fargate the two should be equal.
  if (is_init(at) || on_fargate(at)) return;
  std::vector<std::string> parts;
  std::optional<ValueName> first;
  for (const Resource which : kResources) {
    const Amount& limit = at.own.written->resources.limits[which];
    if (at.own.request_from[which] != ValueSource::kLimit || !(limit > 0)) continue;
    if (at.own.written->is_invalid({which, false})) continue;
    parts.push_back(fmt::format("{} of {}", quantity_of(which, *limit), name_of(which)));
    if (!first) first = {which, true};
  }
  if (!first) return;
  reporter.add(finding_on(
      at, first, fmt::format("It has only a limit, so it reserves {}.", join(parts, " and "))));
}

void find_unbounded_init(const ContainerInput& at, Reporter& reporter) {
  // On Fargate it has a machine to itself.
  if (!is_init(at) || on_fargate(at) || !lacks_memory_limit(at)) return;
  const bool bare = at.resources() == Resources{};
  reporter.add(finding_on(at, kMemoryLimit,
                          bare ? "This init container has no requests and no limits."
                               : "This init container has no memory limit."));
}

}  // namespace

std::vector<Rule> coverage_rules() {
  return {
      {{rule_id::kCpuRequestMissing, "coverage", Severity::kError,
        "An app container or sidecar gets no CPU request from its spec, its limit, its pod or a "
        "LimitRange. A request of 0 is a warning.",
        "The scheduler reserves no CPU for it, and on a busy node it gets almost none. Fargate "
        "buys none for it.",
        "Set resources.requests.cpu; 'snug recommend' gives the number."},
       for_each_container(find_missing_request<Resource::kCpu>)},
      {{rule_id::kMemoryRequestMissing, "coverage", Severity::kError,
        "An app container or sidecar gets no memory request from its spec, its limit, its pod or a "
        "LimitRange. A request of 0 is a warning.",
        "The scheduler reserves no memory for it, so its node can be overfilled and its pod is "
        "among the first evicted. Fargate buys none for it.",
        "Set resources.requests.memory; 'snug recommend' gives the number."},
       for_each_container(find_missing_request<Resource::kMemory>)},
      {{rule_id::kMemoryLimitMissing, "coverage", Severity::kWarning,
        "An app container or sidecar has no memory limit, and the policy's memoryLimit is not "
        "none.",
        "A leak can take all of the node's memory, and other pods with it. On Fargate it takes "
        "that of the pod's other containers.",
        "Set resources.limits.memory above its peak."},
       for_each_container(find_missing_memory_limit)},
      {{rule_id::kLimitOnly, "coverage", Severity::kInfo,
        "An app container or sidecar has a limit with no request beside it, and is not on Fargate.",
        "The API server copies the limit into the request, so the whole limit is reserved, and "
        "removing the limit removes the request too.",
        "Write the request out."},
       for_each_container(find_limit_only)},
      {{rule_id::kInitUnbounded, "coverage", Severity::kInfo,
        "An init container has no memory limit, and is not on Fargate.",
        "While it runs, nothing keeps it from taking the node's memory.",
        "Give it a generous memory limit, and a small request so that the limit is not reserved."},
       for_each_container(find_unbounded_init)},
  };
}

}  // namespace snug
