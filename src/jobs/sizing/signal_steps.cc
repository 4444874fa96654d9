// Signs that usage alone misleads, or that today's numbers are hurting.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "kube/pod_math.h"
#include "sizing/signs.h"
#include "sizing/steps.h"

namespace snug {
namespace {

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
