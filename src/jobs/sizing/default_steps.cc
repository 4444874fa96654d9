// The policy's defaults, for what is neither set nor measured.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "sizing/draft.h"
#include "sizing/known_need.h"

namespace snug {
namespace {

void start_suggestion(Draft& draft) {
  if (draft.advice.suggested) return;
  draft.advice.suggested.emplace();
  draft.advice.basis = Basis::kDefault;
  for (const Resource which : kResources) {
    draft.set_request(which, draft.current().requests[which], SetBy::Kind::kNoData);
    draft.set_limit(which, draft.current().limits[which], SetBy::Kind::kNoData);
  }
}

std::optional<std::string> why_not(const Draft& draft, Resource which, std::int64_t limit) {
  if (const Amount& request = draft.current().requests[which]; request > limit) {
    return "it requests " + format_amount(which, *request);
  }
  if (draft.on_fargate() && which == Resource::kCpu && draft.next().requests.cpu &&
      draft.next().requests.cpu < limit) {
    return "on Fargate, a CPU limit above the request can keep it from starting";
  }
  return why_too_low(draft.advice, draft.container, which, limit);
}

// Gives what it filled, in words. A limit that is set has become the request already.
std::vector<std::string> fill(Draft& draft, const ChosenDefault& chosen, Resource which) {
  std::vector<std::string> filled;
  const auto record = [&](std::string_view side, std::int64_t amount, const std::string& from) {
    start_suggestion(draft);
    filled.push_back(
        fmt::format("a {} {} of {} ({})", name_of(which), side, quantity_of(which, amount), from));
  };
  const Resources& now = draft.current();
  if (const Amount& request = chosen.resources.requests[which]; request && !now.requests[which]) {
    if (const auto why = why_it_would_scale_out(draft.workload, draft.advice, which, *request)) {
      // A limit alone would become the request.
      draft.caution(
          "default left out",
          fmt::format("The default {} request of {} ({}) is left out: {}.", name_of(which),
                      quantity_of(which, *request), chosen.request_from[which], *why));
      return filled;
    }
    record("request", *request, chosen.request_from[which]);
    draft.set_request(which, request, SetBy::Kind::kDefault);
  }
  const Amount& limit = chosen.resources.limits[which];
  if (!limit || now.limits[which]) return filled;
  if (const auto reason = why_not(draft, which, *limit)) {
    draft.caution(draft.on_fargate() ? "default limit left out" : "default limit too low",
                  fmt::format("The default {} limit of {} ({}) is left out: {}.", name_of(which),
                              quantity_of(which, *limit), chosen.limit_from[which], *reason));
  } else {
    record("limit", *limit, chosen.limit_from[which]);
    draft.set_limit(which, limit, SetBy::Kind::kDefault);
  }
  return filled;
}

}  // namespace

void offer_default(Draft& draft, const Defaults& defaults, std::optional<int> nodes) {
  const bool has_gap = std::ranges::any_of(kResources, [&](Resource which) {
    return !draft.is_measured(which) && !draft.current().limits[which];
  });
  // A pod's own resources already bound its containers, and values of theirs could break them.
  if (!has_gap || draft.advice.read_failed || draft.workload.spec.pod_level != Resources{}) return;
  const ChosenDefault chosen =
      defaults.choose(defaults.entries_for(draft.advice.key, draft.container.role), nodes)
          .with_small_requests();
  if (!chosen.unknown_tier.empty()) {
    draft.caution("tier unknown",
                  fmt::format("Its size tier ({}) is unknown, because no nodes were read. Give "
                              "their number with --nodes.",
                              chosen.unknown_tier));
    return;
  }
  std::vector<std::string> filled;
  for (const Resource which : kResources) {
    if (draft.is_measured(which)) continue;
    for (std::string& words : fill(draft, chosen, which)) filled.push_back(std::move(words));
  }
  if (filled.empty()) return;
  draft.caution(
      "policy default",
      fmt::format("Not measured: the policy's default gives it {}.{}", join(filled, ", "),
                  draft.advice.current_known ? "" : " Use them only where it sets none."));
}

}  // namespace snug
