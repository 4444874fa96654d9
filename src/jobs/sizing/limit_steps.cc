// Rounding, the user's ceilings, and the differences that are not worth a rollout.

#include <fmt/format.h>

#include <cstdlib>

#include "sizing/draft.h"
#include "sizing/rounding.h"
#include "sizing/thresholds.h"

namespace snug {
namespace {

// What a later step raised is rounded up, but never past today's number.
std::int64_t rounded(Resource which, std::int64_t amount, const Amount& today) {
  const std::int64_t step = up_to_step(which, amount);
  return today >= amount ? std::min(step, *today) : step;
}

}  // namespace

void round_numbers(Draft& draft) {
  // A Fargate size is shared out to the last Mi.
  if (!draft.strategy.rounds || draft.on_fargate() || draft.follows) return;
  for (const ValueName value : kValueNames) {
    Amount& amount = draft.suggested()[value];
    const SetBy& set_by = draft.advice.evidence.set_by(value);
    // The policy and `snug dns` name these numbers too.
    if (!amount || (!value.is_limit && set_by.kind == SetBy::Kind::kFloor) ||
        set_by.kind == SetBy::Kind::kClusterSize)
      continue;
    amount = rounded(value.resource, *amount, draft.current()[value]);
  }
}

void apply_ceilings(Draft& draft) {
  for (const Resource which : kResources) {
    const Amount wanted = draft.suggested().requests[which];
    if (!wanted || !draft.is_measured(which)) continue;
    // It stops a raise, but makes no cut that would be unsafe without it.
    const Amount needed = std::min(draft.least.requests[which], draft.current().requests[which]);
    const std::int64_t ceiling =
        std::max(draft.bounds().capped(which, *wanted), std::min(needed.value_or(0), *wanted));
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
