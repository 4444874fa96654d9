// What the program was told that it may use.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include "kube/admission.h"
#include "kube/coredns_memory.h"
#include "kube/workload_kinds.h"
#include "sizing/draft.h"
#include "sizing/known_need.h"
#include "sizing/rounding.h"

namespace snug {
namespace {

using Use = MemorySetting::Use;

// The highest limit that a setting may call for, and what a higher one would do.
struct Room {
  Bytes most = kMaxAmount;
  std::string_view harm;
};

// A limit costs nothing only while the request need not follow it.
Room room_for_limit(const Draft& draft) {
  const Bytes request = draft.current().requests.memory.value_or(0);
  constexpr std::string_view kFollows = "would raise the request too";
  if (draft.bounds().memory_limit == MemoryLimitRule::kEqual ||
      draft.has_tie(CpuLimitTie::Kind::kPinned)) {
    return {request, kFollows};
  }
  Bytes largest = 0;
  for (const Node& node : draft.inventory.nodes) {
    if (node.is_fargate() || !draft.workload.spec.placement.allows(node)) continue;
    largest = std::max(largest, node.allocatable.memory);
  }
  const Room on_node{largest > 0 ? largest : kMaxAmount, "would be more than any node has"};
  const auto ratio = allowed_by(draft.workload.limit_ranges, Resource::kMemory, false).max_ratio;
  const double by_ratio = ratio ? ratio->value * static_cast<double>(request) : kMaxAmount;
  return by_ratio < static_cast<double>(on_node.most) ? Room{std::llround(by_ratio), kFollows}
                                                      : on_node;
}

// It raises no limit above today's, since a limit that holds the setting needs no margin.
bool keep_limit_above(Draft& draft, Bytes amount, std::string_view set_by) {
  const Amount& today = draft.current().limits.memory;
  if (today > 0) amount = std::min(amount, *today);
  const Room room = room_for_limit(draft);
  if (amount <= room.most) return draft.raise_limit(Resource::kMemory, amount, set_by);
  draft.raise_limit(Resource::kMemory,
                    std::min(room.most, draft.current().requests.memory.value_or(0)), set_by);
  draft.hold_limit("setting needs room",
                   fmt::format("A limit with room for {} {}. Lower that setting, or change the "
                               "numbers by hand.",
                               set_by, room.harm));
  return false;
}

void respect_sizes(Draft& draft) {
  const RuntimeMemory& runtime = draft.container.runtime;
  const Amount& today = draft.current().limits.memory;
  if (const auto claim = runtime.claim(); claim && today > 0 && claim->passes(*today)) {
    const Bytes wanted = limit_for(*claim, draft.advice.sampled_peak());
    std::string text =
        fmt::format("It may use {} by {}, and the limit is {}.", format_memory(claim->bytes),
                    claim->set_by, format_memory(*today));
    if (const Room room = room_for_limit(draft); wanted <= room.most) {
      draft.raise_limit(Resource::kMemory, wanted, claim->set_by);
    } else {
      keep_limit_above(draft, wanted, claim->set_by);
      text += fmt::format(" A limit for that {}, so lower the setting.", room.harm);
    }
    draft.danger("setting above limit", std::move(text));
  } else if (const auto possible = runtime.possible_claim()) {
    const Bytes wanted = limit_for(*possible, draft.advice.sampled_peak());
    if (!keep_limit_above(draft, wanted, possible->set_by)) return;
    draft.note("runtime setting",
               fmt::format("It may use {} by {}, so the memory limit leaves room for that.",
                           format_memory(possible->bytes), possible->set_by));
  }
}

// A heap may shrink only so far that it could still hold all that the container has used.
void respect_shares(Draft& draft) {
  const RuntimeMemory& runtime = draft.container.runtime;
  const auto beside = runtime.possible_claim();
  for (const MemorySetting& setting : runtime.settings) {
    if (!setting.percent_of_limit || setting.use == Use::kAtStart) continue;
    const double share = *setting.percent_of_limit / 100;
    double enough = static_cast<double>(draft.advice.sampled_peak()) / share;
    if (beside && share < 1) enough = std::max(enough, beside->bytes / (1 - share));
    const Bytes limit = round_up(std::llround(std::min<double>(enough, kMaxAmount)), kMi);
    if (!keep_limit_above(draft, limit, setting.text())) continue;
    draft.note("heap follows limit",
               fmt::format("It may use {:g}% of the memory limit by {}, so the limit stays high "
                           "enough for that share to hold its peak.",
                           *setting.percent_of_limit, setting.text()));
  }
}

void hold_what_is_unknown(Draft& draft) {
  const RuntimeMemory& runtime = draft.container.runtime;
  const std::string label = "setting unknown";
  if (!runtime.unknown.empty()) {
    const std::string reason = fmt::format(
        "Its memory settings are not all known: {}. Make them readable, or change the "
        "number by hand.",
        runtime.unknown);
    draft.hold_limit(label, reason);
    if (runtime.start_is_unknown) draft.hold(Resource::kMemory, label, reason);
  }
  if (stands_for_inline_values(draft.workload.key.kind)) {
    draft.hold_limit(label,
                     "Its chart was not rendered, so its memory settings are unknown. Give the "
                     "chart with -f too.");
  }
  const bool has_only_default_start = std::ranges::any_of(runtime.settings, [](const auto& one) {
    return one.use == Use::kAtStart && one.bytes && one.assumed && !one.shared;
  });
  if (const Owner& owner = draft.workload.owner;
      has_only_default_start && owner.manager == Manager::kOperator) {
    draft.hold(Resource::kMemory, label,
               fmt::format("{} can set how much memory it takes at start, and snug has not read "
                           "that. Name its file with -f, or change the request by hand.",
                           owner.name));
  }
}

// The downward API rounds the request up to whole cores, and Go runs on no more than those.
void keep_cores_for_go(Draft& draft) {
  constexpr double kMargin = 1.15;
  const Amount& today = draft.current().requests.cpu;
  const double peak = std::max(draft.advice.usage.value_or(Usage{}).cpu_max.value_or(0),
                               draft.advice.evidence.startup_peak.cpu);
  const Millicores cores =
      round_up(std::llround(std::min<double>(kMargin * peak, kMaxAmount)), kCore);
  if (!(today > kCore) || cores <= kCore) return;
  if (!draft.raise_request(Resource::kCpu, std::min(cores, *today), "GOMAXPROCS")) return;
  draft.note("GOMAXPROCS",
             "GOMAXPROCS comes from the CPU request, so that keeps whole cores for its peak.");
}

// What the program makes of such a number is unknown, but for Go's.
void hold_what_it_reads(Draft& draft) {
  for (const std::string& name : draft.container.limit_readers.memory) {
    if (name == "GOMEMLIMIT") continue;
    draft.hold_limit("reads its limit",
                     fmt::format("The memory limit fills {}, so the program may size itself by "
                                 "that. Change the limit by hand.",
                                 name));
  }
  for (const Resource which : kResources) {
    for (const std::string& name : draft.container.request_readers[which]) {
      if (which == Resource::kCpu && name == "GOMAXPROCS") {
        keep_cores_for_go(draft);
        continue;
      }
      draft.hold(which, "reads its request",
                 fmt::format("The {} request fills {}, so the program may size itself by that. "
                             "Change the request by hand.",
                             name_of(which), name));
    }
  }
}

void request_at_start(Draft& draft, const MemorySetting& setting, Bytes taken) {
  if (setting.assumed) taken = std::min(taken, draft.current().requests.memory.value_or(0));
  if (taken == 0 || !draft.raise_request(Resource::kMemory, taken, setting.text())) return;
  draft.note("taken at start",
             fmt::format("The memory request holds what {} takes at start.", setting.text()));
}

// This much is certain, so the limit makes room for it even where the request follows.
void respect_sizes_at_start(Draft& draft) {
  const Amount& today = draft.current().limits.memory;
  for (const MemorySetting& setting : draft.container.runtime.settings) {
    if (setting.use != Use::kAtStart || !setting.bytes) continue;
    request_at_start(draft, setting, *setting.bytes);
    if (setting.assumed) continue;
    const Bytes wanted = limit_for({.bytes = *setting.bytes}, 0);
    draft.raise_limit(Resource::kMemory, today > setting.bytes ? std::min(wanted, *today) : wanted,
                      setting.text());
  }
}

void keep_request_for_node_share(Draft& draft, const MemorySetting& setting) {
  const Amount& today = draft.current().requests.memory;
  if (today <= draft.suggested().requests.memory) return;
  draft.advice.provisional = draft.suggested();
  draft.raise_request(Resource::kMemory, *today, kSetByHold);
  draft.say_held({Resource::kMemory, "follows the node",
                  fmt::format("With no memory limit, {} takes a share of the node's memory at "
                              "start. Give it a limit or a size.",
                              setting.text())});
}

}  // namespace

void respect_runtime(Draft& draft) {
  hold_what_is_unknown(draft);
  hold_what_it_reads(draft);
  respect_sizes_at_start(draft);
}

void leave_room_for_settings(Draft& draft) {
  respect_sizes(draft);
  respect_shares(draft);
}

void respect_shares_at_start(Draft& draft) {
  const RuntimeMemory& runtime = draft.container.runtime;
  const Amount& limit = draft.suggested().limits.memory;
  const Amount& today = draft.current().requests.memory;
  for (const MemorySetting& setting : runtime.settings) {
    if (setting.use != Use::kAtStart || !setting.percent_of_limit) continue;
    if (!(limit > 0)) return keep_request_for_node_share(draft, setting);
    const Bytes taken = std::min<Bytes>(std::llround(*limit * *setting.percent_of_limit / 100),
                                        runtime.java_heap().value_or(*limit));
    if (taken <= draft.suggested().requests.memory) continue;
    // A request that is just above it is not worth a rollout.
    const double tolerance = draft.settings.tolerance.value_or(draft.strategy.tolerance);
    const Bytes step = up_to_step(Resource::kMemory, taken);
    const bool will_do = today >= taken && today <= std::max<double>(step, taken * (1 + tolerance));
    request_at_start(
        draft, setting,
        std::min(*limit, draft.bounds().capped(Resource::kMemory, will_do ? *today : step)));
  }
}

void respect_dns_need(Draft& draft) {
  const auto memory = dns_memory(draft.workload, draft.container, draft.inventory.counts);
  if (!memory) return;
  // Where the limit is enough, the need keeps numbers from falling and raises none.
  const Resources& today = draft.current();
  const bool is_enough = !(today.limits.memory > 0) || today.limits.memory >= memory->least_limit();
  const auto floor = [&](Bytes wanted, const Amount& now) {
    return is_enough && now > 0 ? std::min(wanted, *now) : wanted;
  };
  draft.raise_request(Resource::kMemory, floor(memory->request(), today.requests.memory),
                      SetBy::Kind::kClusterSize);
  draft.raise_limit(Resource::kMemory, floor(memory->ample_limit(), today.limits.memory),
                    SetBy::Kind::kClusterSize);
}

}  // namespace snug
