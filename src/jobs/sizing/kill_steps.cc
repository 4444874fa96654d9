// Usage cannot show what a killed container wanted, so a kill is evidence of its own. Memory is
// raised from the limit in force at the kill, never from today's, so that raises cannot pile up.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "sizing/kill_history.h"
#include "sizing/signs.h"
#include "sizing/steps.h"

namespace snug {
namespace {

constexpr Resource kMemory = Resource::kMemory;
constexpr std::string_view kSetBy = "an OOM kill";

// "It was OOM-killed 3 times, last at ...".
std::string describe(const Draft& draft, const std::vector<Kill>& kills) {
  const bool only_children = std::ranges::all_of(kills, &Kill::of_child);
  const Kill& last = kills.back();
  // A status shows only a pod's last kill or two.
  const bool may_be_more =
      draft.summary.kills.empty() && std::ranges::any_of(draft.workload.pods, [&](const Pod* pod) {
        const ContainerTrouble& trouble = pod->trouble_of(draft.container.name);
        return trouble.oom_killed_at && trouble.restarts > std::ssize(kills);
      });
  return fmt::format(
      "{} was OOM-killed {}{}{}", only_children ? "A process in it" : "It",
      may_be_more ? "at least " : "",
      kills.size() == 1 ? "once" : count_of(std::ssize(kills), "time"),
      last.at == 0 ? "" : (last.undated ? ", last before " : ", last at ") + format_time(last.at));
}

// Today's limit is the suspect if usage came near it, and it lacks the headroom that a raise after
// the kill would have given it.
bool suspects_todays_limit(const Draft& draft, Bytes peak) {
  const Amount& today = draft.current().limits.memory;
  return today > 0 && may_have_hit_limit(peak, *today) && today < size_for_peak(peak).memory_limit;
}

// As if it had peaked at `limit`, but to no more than `most`.
void raise_from(Draft& draft, Bytes limit, Bytes most) {
  if (!draft.is_measured(kMemory)) {
    draft.hold(kMemory, "only a kill is known",
               "A kill shows that it needs more than it had, and not how much. The cut can be made "
               "once it has a week of history.");
  }
  if (!draft.advice.suggested) {
    draft.advice.suggested = draft.current();
    draft.advice.evidence.request_set_by.cpu = SetBy::Kind::kNoData;
    draft.suggested().limits.memory = 0;
    draft.advice.basis = Basis::kOom;
  }
  const Size size = size_for_peak(std::max(limit, hard_peak(draft.advice)));
  const bool request_moved = draft.raise_request(kMemory, std::min(size.memory, most), kSetBy);
  const bool limit_moved = draft.raise_limit(kMemory, std::min(size.memory_limit, most), kSetBy);
  if (request_moved || limit_moved) draft.advice.basis = Basis::kOom;
}

void hold_for_unknown_limit(Draft& draft, Bytes peak) {
  const char* reason =
      "It was OOM-killed at a size that is unknown. The cut can be made once neither the history "
      "nor a pod's status holds that kill.";
  draft.hold(kMemory, "OOM-killed", reason);
  // There the limit follows the request, and a tighter one would be the next run's suspect.
  if (draft.on_fargate() && draft.advice.suggested && peak > 0) {
    draft.raise_limit(kMemory, size_for_peak(peak).memory_limit, kSetBy);
  }
}

}  // namespace

void raise_after_kills(Draft& draft) {
  const std::vector<Kill>& kills = draft.advice.evidence.kills = find_kills(draft);
  if (kills.empty()) return;
  const Amount& today = draft.current().limits.memory;
  const std::string what = describe(draft, kills);

  Amount limit = std::ranges::max(kills, {}, &Kill::limit).limit;
  const auto unknown =
      std::find_if(kills.rbegin(), kills.rend(), [](const Kill& kill) { return !kill.limit; });
  if (unknown != kills.rend() && !(today > 0 && limit >= today)) {
    const Bytes peak = peak_until(draft, unknown->at);
    if (!suspects_todays_limit(draft, peak)) {
      hold_for_unknown_limit(draft, peak);
      if (limit) raise_from(draft, *limit, today > 0 ? *today : kMaxAmount);
      return draft.danger("OOM-killed",
                          what +
                              ", at a limit that is unknown or by its node running out of memory. "
                              "Its memory is not lowered.",
                          Reason::Topic::kOomKill);
    }
    limit = today;
  }

  const bool is_raised_since = draft.advice.current_known && (!(today > 0) || today > limit);
  raise_from(draft, *limit, is_raised_since && today > 0 ? *today : kMaxAmount);
  const std::string fact = fmt::format("{}, with a limit of {}.", what, format_memory(*limit));
  if (is_raised_since) {
    draft.caution("was OOM-killed",
                  fact + " It has more now, and its memory stays above what killed it.");
  } else {
    draft.harm("OOM-killed",
               fact + " Samples miss such a peak, so memory is sized from that limit.",
               Reason::Topic::kOomKill);
  }
}

}  // namespace snug
