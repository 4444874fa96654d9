// Requests save money, and limits only kill. So a memory limit is raised when it is too low, and
// lowered or added only if the user asks.

#include <fmt/format.h>

#include <algorithm>

#include "sizing/draft.h"
#include "sizing/thresholds.h"

namespace snug {
namespace {

bool will_do(const Draft& draft, Bytes limit) {
  return limit >= std::max(draft.least.limits.memory, draft.least.requests.memory) &&
         !is_near_limit(hard_peak(draft.advice), limit);
}

// Page cache grows into any limit, so a request that only the cache would raise stops there.
void stay_at(Draft& draft, Bytes limit, const SetBy& set_by) {
  draft.set_limit(Resource::kMemory, limit, set_by);
  if (draft.suggested().requests.memory > limit)
    draft.set_request(Resource::kMemory, limit, SetBy::Kind::kLimit);
}

void keep_limit(Draft& draft, const SetBy& set_by) {
  const Amount& today = draft.current().limits.memory;
  if (!(today > 0)) return draft.set_limit(Resource::kMemory, std::nullopt, set_by);
  if (will_do(draft, *today)) return stay_at(draft, *today, set_by);
  const Bytes peak = hard_peak(draft.advice);
  if (is_near_limit(peak, draft.suggested().limits.memory.value_or(0))) {
    draft.set_limit(Resource::kMemory, size_for_peak(peak).memory_limit, "peak and headroom");
  }
  draft.raise_limit(Resource::kMemory, *today, set_by);
  draft.note("limit raised", fmt::format("Its memory limit of {} is too low, and is raised.",
                                         format_memory(*today)));
}

void ignore_page_cache(Draft& draft) {
  const Amount& today = draft.current().limits.memory;
  const Bytes peak = hard_peak(draft.advice);
  if (today > 0 && today < draft.suggested().limits.memory && will_do(draft, *today) &&
      peak < draft.advice.sampled_peak() * 9 / 10 && today >= size_for_peak(peak).memory_limit) {
    stay_at(draft, *today, "kept");
  }
}

void raise_request_to_limit(Draft& draft) {
  const Resources& next = draft.suggested();
  if (!next.limits.memory || next.requests.memory >= next.limits.memory) return;
  draft.set_request(Resource::kMemory,
                    draft.bounds().capped(Resource::kMemory, *next.limits.memory),
                    SetBy::Kind::kLimit);
}

}  // namespace

void choose_memory_limit(Draft& draft) {
  if (const Amount& request = draft.suggested().requests.memory;
      draft.suggested().limits.memory.value_or(kMaxAmount) < request) {
    draft.set_limit(Resource::kMemory, request, "the request");
  }
  ignore_page_cache(draft);
  // The strategies `safe` and `krr` reserve what would be their limit, also where today's stays.
  if (draft.is_measured(Resource::kMemory) &&
      draft.bounds().memory_limit == MemoryLimitRule::kEqual) {
    raise_request_to_limit(draft);
  }

  const MemoryLimitRule rule = draft.memory_limit_rule();
  const bool is_pinned = draft.has_tie(CpuLimitTie::Kind::kPinned);
  const bool is_held =
      !draft.limit_holds.empty() || (draft.is_held(Resource::kMemory) && !draft.on_fargate());
  const bool is_first = draft.settings.adds_memory_limits && !(draft.current().limits.memory > 0);
  if (rule == MemoryLimitRule::kNone && !is_pinned) {
    draft.set_limit(Resource::kMemory, std::nullopt, "the policy");
  } else if (!draft.is_measured(Resource::kMemory)) {
    keep_limit(draft, SetBy::Kind::kNoData);
  } else if (rule == MemoryLimitRule::kKeep && !is_first) {
    keep_limit(draft, "kept");
  } else if (is_held) {
    keep_limit(draft, kSetByHold);
  }
  if (is_pinned)
    draft.set_request(Resource::kMemory, draft.suggested().limits.memory, SetBy::Kind::kLimit);
}

}  // namespace snug
