// A pod's status keeps its last kill and not the limit at the time. After a resize in place that
// kill stands beside a limit that it never met.

#include "sizing/kill_history.h"

#include <algorithm>
#include <string>

#include "sizing/signs.h"

namespace snug {
namespace {

// How much earlier than a pod's status the history can show the same kill.
constexpr Seconds kLead = 2 * kMinute;

Amount limit_in(const PodSpec& spec, const std::string& container) {
  const Container* own = spec.find(container);
  if (own == nullptr) return std::nullopt;
  const Amount& own_limit = own->resources.limits.memory;
  const Amount& limit = own_limit ? own_limit : spec.pod_level.limits.memory;
  return limit > 0 ? limit : std::nullopt;
}

// From the ReplicaSet or Job that made the pod, whose template cannot have changed since.
Amount first_limit(const Draft& draft, const std::string& pod) {
  for (const Controller* child : draft.workload.children) {
    if (child->pod_template && pod.starts_with(child->meta.name + "-")) {
      return limit_in(child->pod_template->spec, draft.container.name);
    }
  }
  return std::nullopt;
}

Amount limit_at(const Draft& draft, const Pod& pod, Timestamp at) {
  const Amount now = limit_in(*pod.spec, draft.container.name);
  if (pod.resized_at == 0 || (pod.resized_at && at > pod.resized_at)) return now;

  const Amount first = first_limit(draft, pod.meta.name);
  if (first == now) return now;
  const PodTemplate* today = draft.workload.pod_template;
  Amount lower = first;
  if (!lower && today != nullptr) lower = limit_in(today->spec, draft.container.name);
  if (!(lower < now)) lower.reset();
  // Usage that came this close before the kill shows that the limit was there already.
  const Bytes peak = peak_until(draft, at);
  if (at != 0 && now && peak > lower && is_near_limit(peak, *now)) return now;
  if (lower) return std::max(*lower, at == 0 ? 0 : std::min(peak, *now));
  if (pod.resized_at) return std::nullopt;
  // No sign of a resize, and no proof against one. The history since must not gainsay the limit.
  const bool is_old = at != 0 && at < draft.window.start && draft.advice.usage;
  return is_old && now && !may_have_hit_limit(peak_until(draft, 0), *now) ? std::nullopt : now;
}

// The one of that name that ran at the time: a StatefulSet's pods keep their names.
const Pod* pod_of(const Workload& workload, const Kill& kill) {
  const Pod* found = nullptr;
  for (const Pod* pod : workload.pods) {
    if (pod->meta.name != kill.pod) continue;
    if (workload.key.kind == "StatefulSet" && pod->meta.created > kill.at) continue;
    // `fix` keeps a finished copy of a pod as it really runs, beside the pod as it will be.
    if (found == nullptr || pod->finished) found = pod;
  }
  return found;
}

void complete_limit(const Draft& draft, Kill& kill) {
  // For a kill from before the history, the limit is only the first that was reported after it.
  const bool was_watched =
      !kill.undated && kill.at >= std::max(draft.window.start, draft.summary.origin - kHour);
  if (kill.limit && was_watched) return;
  const Pod* pod = pod_of(draft.workload, kill);
  const Amount by_objects = pod != nullptr ? limit_at(draft, *pod, kill.undated ? 0 : kill.at)
                                           : first_limit(draft, kill.pod);
  if (!kill.limit || (by_objects && by_objects < kill.limit)) kill.limit = by_objects;
}

// The status holds the pod's latest kills, so any that history has since then is one of them.
void add_status(const Draft& draft, const Pod& pod, std::vector<Kill>& kills) {
  const ContainerTrouble& trouble = pod.trouble_of(draft.container.name);
  std::vector<Kill> more;
  for (const auto& at : {trouble.earlier_oom_killed_at, trouble.oom_killed_at}) {
    if (!at) continue;
    // A run whose child was killed is marked so only when it ends.
    const Timestamp since = trouble.only_child_killed ? trouble.last_start : *at;
    const auto known = std::ranges::find_if(kills, [&](const Kill& kill) {
      return kill.pod == pod.meta.name && kill.at >= since - kLead &&
             (!kill.of_child || trouble.only_child_killed || kill.at <= *at + kLead);
    });
    if (known == kills.end()) {
      more.push_back({.at = *at, .pod = pod.meta.name, .of_child = trouble.only_child_killed});
      more.back().limit = limit_at(draft, pod, *at);
    } else if (known->undated && *at != 0 && *at <= known->at) {
      known->at = *at;
      known->undated = false;
    }
  }
  kills.insert(kills.end(), more.begin(), more.end());
}

}  // namespace

Bytes peak_until(const Draft& draft, Timestamp at) {
  if (!draft.advice.usage) return 0;
  const Bytes highest = draft.advice.usage->memory_max.value_or(0);
  if (at == 0 || draft.advice.usage->memory_max_at <= at) return highest;
  float peak = 0;
  for (const Period& period : draft.summary.periods) {
    if (period.start() <= at) peak = std::max(peak, period.memory_peak);
  }
  return std::min(static_cast<Bytes>(peak), highest);
}

std::vector<Kill> find_kills(const Draft& draft) {
  std::vector<Kill> kills = draft.summary.kills;
  for (const Pod* pod : draft.workload.pods) add_status(draft, *pod, kills);
  for (std::size_t i = 0; i < draft.summary.kills.size(); ++i) complete_limit(draft, kills[i]);
  std::ranges::stable_sort(kills, {}, &Kill::at);
  return kills;
}

}  // namespace snug
