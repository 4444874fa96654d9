// Usage cannot show what a killed container wanted, so a kill is evidence of its own. Memory is
// raised from the limit in force at the kill, never from today's, so that raises cannot pile up.

#include <fmt/format.h>

#include <cstdlib>

#include "kube/pod_math.h"
#include "platform/fargate.h"
#include "sizing/signs.h"
#include "sizing/steps.h"

namespace snug {
namespace {

constexpr std::string_view kSetBy = "an OOM kill";

Amount limit_in(const PodSpec& spec, const std::string& container) {
  const Container* own = spec.find(container);
  if (own == nullptr) return std::nullopt;
  const Amount& own_limit = own->resources.limits.memory;
  const Amount& limit = own_limit ? own_limit : spec.pod_level.limits.memory;
  return limit > 0 ? limit : std::nullopt;
}

// From the pod, or from the ReplicaSet or Job that made it.
Amount limit_of_pod(const Draft& draft, const std::string& name) {
  for (const Pod* pod : draft.workload.pods) {
    // A StatefulSet's pods keep their names across rollouts, so the name proves nothing.
    if (pod->meta.name == name && draft.workload.key.kind != "StatefulSet") {
      return limit_in(*pod->spec, draft.container.name);
    }
  }
  for (const Controller* child : draft.workload.children) {
    if (child->pod_template && name.starts_with(child->meta.name + "-")) {
      return limit_in(child->pod_template->spec, draft.container.name);
    }
  }
  return std::nullopt;
}

std::vector<Kill> all_kills(const Draft& draft) {
  std::vector<Kill> kills = draft.summary.kills;
  for (Kill& kill : kills) {
    if (!kill.limit) kill.limit = limit_of_pod(draft, kill.pod);
  }
  for (const Pod* pod : draft.workload.pods) {
    for (const ContainerTrouble& trouble : pod->troubles) {
      if (trouble.container != draft.container.name || !trouble.oom_killed_at) continue;
      const Kill kill{*trouble.oom_killed_at, limit_in(*pod->spec, trouble.container),
                      pod->meta.name};
      const auto known = std::ranges::find_if(kills, [&](const Kill& other) {
        return other.pod == kill.pod && std::abs(other.at - kill.at) <= 10 * kMinute;
      });
      if (known == kills.end()) {
        kills.push_back(kill);
      } else if (!known->limit) {
        known->limit = kill.limit;
      }
    }
  }
  std::ranges::stable_sort(kills, {}, &Kill::at);
  return kills;
}

// Filling a Fargate size adds to a raise, which then no longer shows in the exact number.
bool is_filled(const Draft& draft) {
  const Resources& now = draft.current();
  if (!draft.on_fargate() || now.requests.memory != now.limits.memory) return false;
  const Total request = effective_request(draft.workload.spec);
  const auto size = billed_size(request);
  return size && largest_request(*size).memory - request.memory < kMi;
}

// The limit at which a kill would have led to exactly today's memory, if there is one.
Amount limit_before_raise(const Draft& draft) {
  const Resources& now = draft.current();
  if (!now.requests.memory || !now.limits.memory) return std::nullopt;
  if (draft.bounds().memory_limit == MemoryLimitRule::kEqual) {
    for (const Controller* child : draft.workload.children) {
      if (!child->pod_template) continue;
      const Amount before = limit_in(child->pod_template->spec, draft.container.name);
      if (!before) continue;
      const Bytes raised = size_for_peak(*before).memory_limit;
      const Bytes filled_by = *now.limits.memory - raised;
      if (filled_by == 0 || (filled_by > 0 && filled_by < kGi && is_filled(draft))) return before;
    }
    return std::nullopt;
  }
  Bytes low = 0;
  Bytes high = *now.requests.memory;
  while (high - low > kKi) {
    const Bytes middle = (low + high) / 2;
    (size_for_peak(middle).memory <= now.requests.memory ? low : high) = middle;
  }
  // Rounding the request up to a Mi hides that much of the limit that it came from.
  for (const Bytes before : {low / kMi * kMi, low / 1'000'000 * 1'000'000}) {
    const Size size = size_for_peak(before);
    if (size.memory == now.requests.memory && size.memory_limit == now.limits.memory) return before;
  }
  return std::nullopt;
}

Timestamp last_rollout(const Workload& workload) {
  Timestamp newest_child = 0;
  for (const Controller* child : workload.children) {
    if (child->meta.kind != "Job") newest_child = std::max(newest_child, child->meta.created);
  }
  if (newest_child != 0 || workload.pods.empty()) return newest_child;
  return workload.pods.back()->meta.created;
}

void raise_from(Draft& draft, Bytes limit) {
  if (!draft.advice.suggested) {
    draft.advice.suggested = draft.current();
    draft.advice.evidence.request_set_by.cpu = kUnmeasured;
    draft.suggested().limits.memory = 0;
    draft.advice.basis = Basis::kOom;
  }
  const Size size = size_for_peak(limit);
  const bool request_moved = draft.raise_request(Resource::kMemory, size.memory, kSetBy);
  const bool limit_moved = draft.raise_limit(Resource::kMemory, size.memory_limit, kSetBy);
  if (request_moved || limit_moved) draft.advice.basis = Basis::kOom;
}

void hold_memory(Draft& draft, std::string_view set_by) {
  if (!draft.advice.suggested) return;
  const Resources& now = draft.current();
  if (now.requests.memory) draft.raise_request(Resource::kMemory, *now.requests.memory, set_by);
  if (now.limits.memory) draft.raise_limit(Resource::kMemory, *now.limits.memory, set_by);
}

// The rollout that raised memory also deleted the pods whose status showed the kill.
void remember_raise(Draft& draft) {
  const Timestamp rollout = last_rollout(draft.workload);
  if (!draft.advice.suggested || (rollout != 0 && rollout < draft.window.start)) return;
  const Amount before = limit_before_raise(draft);
  if (!before || *before <= *draft.advice.usage->memory_max + kMi) return;
  hold_memory(draft, "a recent raise");
  draft.note(
      "recently raised",
      fmt::format("Its memory is what snug advises after an OOM kill at {}, so it stays until "
                  "the window holds only newer usage.",
                  format_memory(*before)));
}

}  // namespace

void raise_after_kills(Draft& draft) {
  const std::vector<Kill>& kills = draft.advice.evidence.kills = all_kills(draft);
  if (kills.empty()) return remember_raise(draft);

  Amount limit = std::ranges::max(kills, {}, &Kill::limit).limit;
  const Amount& today = draft.current().limits.memory;
  const Amount peak = draft.advice.usage ? draft.advice.usage->memory_max : std::nullopt;
  // With no record, today's limit is the suspect if usage came near it and it is not itself a
  // raise.
  const bool has_filled_headroom =
      peak && is_filled(draft) && today >= size_for_peak(*peak).memory_limit;
  if (!limit && today > 0 && may_have_hit_limit(peak.value_or(*today), *today) &&
      !limit_before_raise(draft) && !has_filled_headroom) {
    limit = today;
  }
  const std::string when = kills.back().at == 0 ? "" : ", last at " + format_time(kills.back().at);
  const std::string what =
      fmt::format("It was OOM-killed {}{}",
                  kills.size() == 1 ? "once" : fmt::format("{} times", kills.size()), when);
  if (!limit) {
    hold_memory(draft, kSetBy);
    // A tighter limit would be the next run's suspect.
    if (draft.on_fargate() && draft.advice.suggested && peak) {
      draft.raise_limit(Resource::kMemory, size_for_peak(*peak).memory_limit, kSetBy);
    }
    draft.danger("OOM-killed", what +
                                   ", at a limit that is unknown or by its node running out of "
                                   "memory. Its memory is not lowered.");
    return;
  }
  raise_from(draft, std::max(*limit, peak.value_or(0)));
  const std::string text = fmt::format(
      "{}, with a limit of {}. Samples miss such a peak, so memory is sized from that limit.", what,
      format_memory(*limit));
  if (today > limit) {
    draft.caution("was OOM-killed", text);
  } else {
    draft.danger("OOM-killed", text);
  }
}

}  // namespace snug
