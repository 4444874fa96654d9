// The user's ceilings and limit rules, and the differences that are not worth a rollout.

#include <fmt/format.h>

#include <cstdlib>

#include "sizing/steps.h"

namespace snug {
namespace {

constexpr Total kNegligible{3, 4 * kMi};

// Today's limit, unless it could not hold what is known to be needed.
void keep_limit(Draft& draft, Resource which) {
  const Amount& today = draft.current().limits[which];
  const Amount needed = std::max(draft.least.limits[which], draft.suggested().requests[which]);
  if (!(today > 0) || today >= needed) {
    draft.set_limit(which, today, "kept");
    return;
  }
  if (draft.suggested().limits[which] < needed) draft.set_limit(which, needed, "the request");
  draft.caution("limit raised",
                fmt::format("The {} limit of {} cannot be kept: {} is needed.", name_of(which),
                            format_amount(which, *today), format_amount(which, *needed)));
}

}  // namespace

void apply_ceilings(Draft& draft) {
  for (const Resource which : kResources) {
    const Amount wanted = draft.suggested().requests[which];
    if (!wanted) continue;
    const std::int64_t ceiling = draft.bounds().capped(which, *wanted);
    if (ceiling == wanted) continue;
    draft.set_request(which, ceiling, "the ceiling");
    draft.least.requests[which] = ceiling;
    draft.caution(
        "ceiling",
        fmt::format("The policy's ceiling holds the {} request at {}; usage calls "
                    "for {}.",
                    name_of(which), format_amount(which, ceiling), format_amount(which, *wanted)));
  }
}

void apply_limit_rules(Draft& draft) {
  Resources& next = draft.suggested();
  // With no data on CPU, its limit is left as it is.
  const bool cpu_measured = draft.advice.evidence.request_set_by.cpu != kUnmeasured;
  if (!cpu_measured || draft.settings.cpu_limit == CpuLimitRule::kKeep) {
    keep_limit(draft, Resource::kCpu);
  } else if (draft.settings.cpu_limit == CpuLimitRule::kEqual) {
    draft.set_limit(Resource::kCpu, next.requests.cpu, "the request");
  }

  draft.raise_limit(Resource::kMemory, *next.requests.memory, "the request");
  switch (draft.bounds().memory_limit) {
    case MemoryLimitRule::kHeadroom:
      break;
    case MemoryLimitRule::kEqual:
      if (next.requests.memory < next.limits.memory) {
        draft.set_request(Resource::kMemory,
                          draft.bounds().memory_request(*next.requests.memory, *next.limits.memory),
                          kSetByLimit);
      }
      break;
    case MemoryLimitRule::kKeep:
      keep_limit(draft, Resource::kMemory);
      break;
    case MemoryLimitRule::kNone:
      draft.set_limit(Resource::kMemory, std::nullopt, "the policy");
      break;
  }
}

void leave_small_differences(Draft& draft) {
  const double tolerance = draft.settings.tolerance.value_or(draft.strategy.tolerance);
  if (tolerance <= 0) return;
  const Resources& now = draft.current();
  for (const Resource which : kResources) {
    const auto will_do = [&](const Amount& today, const Amount& wanted, const Amount& least) {
      return today > 0 && wanted && today >= least &&
             std::abs(*today - *wanted) <=
                 std::max<double>(tolerance * *wanted, kNegligible[which]);
    };
    const Amount request = draft.suggested().requests[which];
    const Amount limit = draft.suggested().limits[which];
    const bool keep_request =
        will_do(now.requests[which], request, draft.least.requests[which]) &&
        now.requests[which] <= draft.settings.ceilings[which].value_or(kMaxAmount);
    const bool keep_its_limit = will_do(now.limits[which], limit, draft.least.limits[which]);
    const Amount next_request = keep_request ? now.requests[which] : request;
    Amount next_limit = keep_its_limit ? now.limits[which] : limit;
    // A pair that was meant to be equal stays equal.
    if (limit && request == limit) {
      if (next_request < draft.least.limits[which]) continue;
      next_limit = next_request;
    }
    if (next_limit && next_limit < next_request) continue;
    if (next_request != request)
      draft.set_request(which, next_request, "close enough, so unchanged");
    if (next_limit != limit) draft.set_limit(which, next_limit, "close enough, so unchanged");
  }
}

}  // namespace snug
