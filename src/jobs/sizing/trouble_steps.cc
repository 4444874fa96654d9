// Crash loops, evictions, throttling and numbers that are too low. The usage of such pods is not
// that of a healthy service.

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "kube/pod.h"
#include "kube/pod_math.h"
#include "sizing/draft.h"
#include "sizing/thresholds.h"

namespace snug {
namespace {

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

void name_throttling(Draft& draft) {
  const double share = draft.advice.evidence.throttled.value_or(0);
  if (share < kThrottledNoticeably) return;
  std::string label = fmt::format("throttled {:.0f}%", share * 100);
  std::string text = fmt::format(
      "A CPU limit throttled it in {:.0f}% of periods, so its measured CPU is a lower bound.",
      share * 100);
  const bool still_limited = draft.current().limits.cpu || !draft.advice.current_known;
  if (share >= kThrottledBadly && still_limited) {
    draft.harm(std::move(label), std::move(text));
  } else {
    draft.caution(std::move(label), std::move(text));
  }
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

void name_present_dangers(Draft& draft) {
  name_throttling(draft);
  const auto& usage = draft.advice.usage;
  if (!usage || !draft.advice.current_known) return;
  const Resources& now = draft.current();
  const Bytes peak = hard_peak(draft.advice);
  if (now.limits.memory > 0 && is_near_limit(peak, *now.limits.memory) &&
      std::ranges::count(draft.advice.reasons, Reason::Topic::kOomKill, &Reason::topic) == 0) {
    draft.danger("near memory limit",
                 fmt::format("Memory peaked at {}, and the limit is {}.", format_memory(peak),
                             format_memory(*now.limits.memory)));
  }
  // The rest come from neighbours on a node.
  if (draft.on_fargate()) return;
  if (!draft.advice.suggested || draft.workload.spec.pod_level != Resources{}) return;
  if (!(now.requests.memory > 0)) {
    draft.danger(
        now.requests.cpu > 0 ? "no memory request" : "no requests",
        "It requests no memory, so it is the first to be evicted when its node runs short.");
  } else if (const Bytes seen = std::min(peak, usage->memory_max.value_or(0));
             seen > *now.requests.memory * 11 / 10 + 4 * kMi &&
             draft.advice.evidence.kills.empty()) {
    draft.danger("memory above request",
                 fmt::format("Memory peaked at {} with {} requested, so it can be evicted when its "
                             "node runs short.",
                             format_memory(seen), format_memory(*now.requests.memory)));
  }
  if (now.requests.cpu > 0 && draft.suggested().requests.cpu > *now.requests.cpu * 3 / 2 + 20) {
    draft.danger(
        "CPU above request",
        fmt::format("Its CPU p95 is {} with {} requested, so a busy node slows it down.",
                    format_cpu(usage->cpu_p95.value_or(0)), format_cpu(*now.requests.cpu)));
  }
}

void respect_throttling(Draft& draft) {
  // On Fargate the request becomes the limit, which is what throttles.
  const Resources& now = draft.current();
  const bool sets_limit =
      draft.on_fargate() && draft.advice.evidence.request_set_by.cpu.kind != SetBy::Kind::kNoData;
  const Amount today = sets_limit ? std::max(now.requests.cpu, now.limits.cpu) : now.requests.cpu;
  if (draft.advice.evidence.throttled >= kThrottledOften && today) {
    draft.raise_request(Resource::kCpu, *today, "throttling, so not lowered");
  }
}

}  // namespace snug
