// Keeping today's numbers, and telling the user what they would have been.

#include <algorithm>

#include "sizing/steps.h"

namespace snug {
namespace {

bool is_tighter(const Amount& limit, const Amount& than) {
  return limit > 0 && (!(than > 0) || limit < than);
}

}  // namespace

void take_holds(Draft& draft, const History& history) {
  for (const auto* holds : {&draft.workload.holds, &history.holds}) {
    for (const Hold& hold : *holds) {
      if (!hold.container.empty() && hold.container != draft.container.name) continue;
      draft.hold(hold.resource, hold.label, hold.reason);
    }
  }
  if (const UnreadLimits* unread = draft.unread_limits()) {
    for (const Resource which : kResources) draft.hold(which, "limits unread", unread->reason);
  }
  // With usage alone there is nothing to cut.
  if (!draft.advice.current_known) draft.holds.clear();
  // On Fargate the request buys the machine, and so is the limit.
  if (draft.on_fargate() && draft.advice.current_known) {
    std::ranges::move(draft.limit_holds, std::back_inserter(draft.holds));
    draft.limit_holds.clear();
  }
}

void release_holds(Draft& draft) {
  draft.holds.clear();
  draft.limit_holds.clear();
  std::erase_if(draft.advice.cpu_limit_ties,
                [](const CpuLimitTie& tie) { return tie.kind == CpuLimitTie::Kind::kPinned; });
}

void keep_held_requests(Draft& draft) {
  for (const Resource which : kResources) {
    const Amount& today = draft.current().requests[which];
    if (today && draft.is_held(which)) draft.raise_request(which, *today, kSetByHold);
  }
}

void say_what_is_held(Draft& draft, const Draft& unheld) {
  if (!draft.advice.suggested || !unheld.advice.suggested) return;
  const Resources& today = draft.current();
  const Resources& wanted = unheld.next();
  const auto limit_waits = [&](Resource which) {
    return is_tighter(wanted.limits[which], today.limits[which]) &&
           is_tighter(wanted.limits[which], draft.next().limits[which]);
  };
  const std::size_t before = draft.advice.held.size();
  for (const Hold& hold : draft.holds) {
    const Amount& request = wanted.requests[hold.resource];
    const Amount& kept = draft.next().requests[hold.resource];
    if ((request < today.requests[hold.resource] && request < kept) || (request && !kept) ||
        limit_waits(hold.resource)) {
      draft.say_held(hold);
    }
  }
  for (const Hold& hold : draft.limit_holds) {
    if (limit_waits(Resource::kMemory)) draft.say_held(hold);
  }
  if (draft.advice.held.size() > before) draft.advice.provisional = wanted;
}

void withdraw(std::span<Draft> drafts, Resource which, const RefusalTest& why_refused) {
  const std::optional<Hold> hold = why_refused(suggested_pod(drafts));
  if (!hold) return;
  std::vector<Resources> wanted;
  for (const Draft& draft : drafts) wanted.push_back(draft.next());

  // All of the pod's go together, since an HPA or a Fargate size counts their sum. A limit that
  // ends the kills may still be had without the request.
  for (const bool limits_too : {false, true}) {
    for (Draft& draft : drafts) {
      if (!draft.advice.suggested) continue;
      const Resources& today = draft.current();
      const Resources& next = draft.suggested();
      if (next.requests[which] != today.requests[which]) {
        draft.set_request(which, today.requests[which], kSetByHold);
      }
      const bool limit_goes = limits_too || draft.on_fargate() ||
                              draft.has_tie(CpuLimitTie::Kind::kPinned) ||
                              is_tighter(next.limits[which], today.limits[which]);
      if (limit_goes && next.limits[which] != today.limits[which]) {
        draft.set_limit(which, today.limits[which], kSetByHold);
      }
    }
    if (limits_too || !why_refused(suggested_pod(drafts))) break;
  }

  for (std::size_t at = 0; at < drafts.size(); ++at) {
    if (drafts[at].next() == wanted[at]) continue;
    if (!drafts[at].advice.provisional) drafts[at].advice.provisional = wanted[at];
    drafts[at].say_held(*hold);
  }
}

}  // namespace snug
