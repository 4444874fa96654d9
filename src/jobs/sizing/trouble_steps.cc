// Crash loops and evictions. The usage of such pods is not that of a healthy service.

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "kube/eviction.h"
#include "kube/pod_math.h"
#include "sizing/steps.h"

namespace snug {
namespace {

// With no history there is no time to judge by, so only what goes on now counts.

// An evicted pod stays listed long after its successors were given more.
bool has_more_than_then(const Draft& draft, const Eviction& eviction) {
  return std::ranges::any_of(draft.workload.pods, [&](const Pod* pod) {
    if (pod->meta.name != eviction.pod || !pod->finished) return false;
    return effective_request(*pod->spec).memory < effective_request(draft.workload.spec).memory;
  });
}

std::string describe(const std::vector<Eviction>& evictions) {
  const Eviction& last = evictions.back();
  return fmt::format("{} evicted for lack of {}{}.",
                     evictions.size() == 1 ? "One of its pods was"
                                           : fmt::format("{} of its pods were", evictions.size()),
                     last.shortage, last.at == 0 ? "" : ", last at " + format_time(last.at));
}

}  // namespace

// A pod with one container down is not ready, so the others get no work either.
void hold_for_crash_loops(Draft& draft) {
  const ContainerTrouble* worst = nullptr;
  const auto rank = [&](const ContainerTrouble& trouble) {
    return std::pair(trouble.container == draft.container.name, trouble.restarts);
  };
  for (const Pod* pod : draft.workload.pods) {
    for (const ContainerTrouble& trouble : pod->troubles) {
      if (!is_crash_looping(*pod, trouble, draft.window.end > 0 ? draft.window.end : draft.read_at))
        continue;
      if (worst == nullptr || rank(trouble) > rank(*worst)) worst = &trouble;
    }
  }
  if (worst == nullptr) return;
  const bool is_own = worst->container == draft.container.name;
  if (is_own) {
    draft.harm("crash loop",
               fmt::format("It keeps crashing, with {} in one pod. 'kubectl logs --previous' says "
                           "why.",
                           count_of(worst->restarts, "restart")));
  }
  hold_all(draft.holds, "crash loop",
           fmt::format("{} keeps crashing, so its usage is not that of normal work. The cut can "
                       "be made once the pod stays up.",
                       is_own ? "It" : "The container " + worst->container + " in its pod"));
}

void hold_for_evictions(Draft& draft) {
  std::vector<Eviction> for_memory;
  std::vector<Eviction> others;
  for (const Eviction& eviction : evictions_of(draft.workload, draft.inventory)) {
    if (eviction.at != 0 && eviction.at < draft.window.start) continue;
    (eviction.is_for_memory() ? for_memory : others).push_back(eviction);
  }
  if (!others.empty() && draft.container.role == Role::kApp) {
    draft.caution("evicted", describe(others) + " Requests of CPU and memory do not bear on that.");
  }
  if (for_memory.empty()) return;
  draft.hold(Resource::kMemory, "evicted",
             "A node that runs short of memory first evicts the pods that are furthest above their "
             "request. The cut can be made once the window holds no such eviction.");
  if (has_more_than_then(draft, for_memory.back())) {
    draft.caution("was evicted", describe(for_memory) + " It requests more now.");
  } else if (draft.container.role != Role::kInit) {
    draft.harm("evicted", describe(for_memory));
  }
}

}  // namespace snug
