// Fargate bills a pod by its size, and nothing can be borrowed from a node. So the earlier steps
// give each container its need, with limits equal to requests, and these buy the cheapest size that
// holds them all and hand out the rest of it.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/text.h"
#include "kube/admission.h"
#include "kube/eks/fargate_fill.h"
#include "kube/eks/fargate_sizes.h"
#include "kube/pod_math.h"
#include "sizing/draft.h"
#include "sizing/holdout.h"

namespace snug {
namespace {

// The most that the namespace allows one container, or one pod.
std::int64_t range_max(const Workload& workload, Resource which, bool per_pod) {
  const auto max = allowed_by(workload.limit_ranges, which, per_pod).max;
  return max ? max->value : kMaxAmount;
}

std::int64_t most_for(const Draft& draft, Resource which) {
  return std::max(draft.bounds().capped(which, range_max(draft.workload, which, false)),
                  *draft.next().requests[which]);
}

Amount request_in(const PodSpec& pod, const Draft& draft, Resource which) {
  return pod.find(draft.container.name)->resources.requests[which];
}

void set_in(PodSpec& pod, const Draft& draft, Resource which, Amount amount) {
  Resources& own =
      std::ranges::find(pod.containers, draft.container.name, &Container::name)->resources;
  own.requests[which] = own.limits[which] = amount;
}

// Today's shares are as good as any if each holds its need. Starting from them is what makes a
// second run change nothing.
PodSpec starting_point(const PodSpec& needs, const std::vector<Draft*>& sized, Resource which,
                       std::int64_t room) {
  PodSpec today = needs;
  for (const Draft* draft : sized) {
    const Amount& request = draft->current().requests[which];
    if (request < draft->next().requests[which] || request > most_for(*draft, which)) return needs;
    set_in(today, *draft, which, request);
  }
  return effective_request(today)[which] <= room ? today : needs;
}

// A LimitRange's max for a pod also bounds the sum of its limits.
Total size_to_fill(const PodSpec& pod, const Workload& workload, Resource which, Total size) {
  std::int64_t most = range_max(workload, which, true);
  for (const Container& container : pod.containers) {
    const Resources& own = container.resources;
    if (container.role == Role::kInit) continue;
    most -=
        std::max<std::int64_t>(own.limits[which].value_or(0) - own.requests[which].value_or(0), 0);
  }
  size[which] -= std::max<std::int64_t>(largest_request(size)[which] - most, 0);
  return size;
}

// Whether its need was measured, so that it takes part in filling. Otherwise it keeps its numbers,
// or the policy's.
bool is_sized(const Draft& draft, Resource which) {
  const Evidence& evidence = draft.advice.evidence;
  return draft.is_in_pod() && draft.advice.is_measured() &&
         evidence.request_set_by[which].kind != SetBy::Kind::kNoData &&
         evidence.limit_set_by[which].kind != SetBy::Kind::kNoData &&
         draft.next().requests[which] && draft.next().requests[which] == draft.next().limits[which];
}

// Hands what a Fargate size has beyond `needs` to the sized containers, as far as ceilings and
// LimitRanges allow.
void fill_resource(std::span<Draft> drafts, const PodSpec& needs, Resource which, Total billed) {
  std::vector<Draft*> sized;
  std::vector<std::string> fixed;
  for (Draft& draft : drafts) {
    if (is_sized(draft, which)) {
      sized.push_back(&draft);
    } else {
      fixed.push_back(draft.container.name);
    }
  }
  // Pod-level resources set the size, whatever the containers ask for.
  if (needs.pod_level.requests[which] || needs.pod_level.limits[which]) return;
  const Total size = size_to_fill(needs, drafts.front().workload, which, billed);
  PodSpec start = starting_point(needs, sized, which, largest_request(size)[which]);
  std::optional<PodSpec> filled;
  // One that reaches its maximum stays there, and leaves the rest to the others.
  while ((filled = fill(start, size, fixed))) {
    const auto over = std::ranges::find_if(sized, [&](const Draft* draft) {
      return request_in(*filled, *draft, which) > most_for(*draft, which);
    });
    if (over == sized.end()) break;
    set_in(start, **over, which, most_for(**over, which));
    fixed.push_back((*over)->container.name);
  }
  const auto holds_need = [&](const Draft* draft) {
    return request_in(*filled, *draft, which) >= draft->next().requests[which];
  };
  if (!filled || !std::ranges::all_of(sized, holds_need)) return;
  for (Draft* draft : sized) {
    const Amount need = draft->next().requests[which];
    const Amount amount = request_in(*filled, *draft, which);
    if (amount == need) continue;
    const Evidence& evidence = draft->advice.evidence;
    const bool follows_limit = evidence.request_set_by[which].kind == SetBy::Kind::kLimit;
    const std::string& rule = evidence.set_by({which, follows_limit}).text;
    draft->set_request(
        which, amount,
        fmt::format("the Fargate size; it needs {} by {}", format_amount(which, *need),
                    rule.empty() ? "the strategy" : rule));
    draft->set_limit(which, amount, "the request");
  }
}

constexpr double kCpuQuantile = 0.99;
constexpr double kCpuMargin = 1.15;
constexpr double kNearlyFull = 0.9;

bool any_suggested(std::span<Draft> drafts) {
  return std::ranges::any_of(drafts,
                             [](const Draft& one) { return one.advice.suggested.has_value(); });
}

// What a container with no history and no request uses is unknown, so nothing is taken from its
// pod.
Total pod_need(std::span<Draft> drafts, const PodSpec& needs) {
  Total need = effective_request(needs);
  const Total today = effective_request(drafts.front().workload.spec);
  for (const Resource which : kResources) {
    const auto unknown = std::ranges::find_if(drafts, [&](const Draft& draft) {
      return draft.is_running() && !(draft.next().requests[which] > 0);
    });
    if (unknown == drafts.end() || needs.pod_level.requests[which]) continue;
    need[which] = std::max(need[which], today[which]);
    for (Draft& draft : drafts) {
      if (!is_sized(draft, which)) continue;
      draft.caution("shares with an unknown",
                    fmt::format("Container {} has no {} request and too little history, so the "
                                "pod's {} is not lowered. Give it a request.",
                                unknown->container.name, name_of(which), name_of(which)));
    }
  }
  return need;
}

// Numbers that fit no size would leave the pod Pending, so none are given.
void refuse(std::span<Draft> drafts, Total need) {
  const Total most = largest_request(fargate_sizes().back());
  for (Draft& draft : drafts) {
    draft.advice.suggested.reset();
    draft.advice.basis.reset();
    draft.advice.evidence.request_set_by = draft.advice.evidence.limit_set_by = {};
    draft.advice.fargate->too_large = true;
    draft.danger("too large for Fargate",
                 fmt::format("The pod needs {} CPU and {}, and Fargate's largest size holds {} and "
                             "{}. Run it on nodes, or split it.",
                             format_cpu(need.cpu), format_memory(need.memory), format_cpu(most.cpu),
                             format_memory(most.memory)));
  }
}

// The size is a limit too, for containers that have no lower one.
void name_full_size(std::span<Draft> drafts, Total size) {
  for (const Resource which : kResources) {
    const auto used_by = [which](const Draft& draft) {
      const Usage usage = draft.advice.usage.value_or(Usage{});
      if (!draft.is_running()) return 0.0;
      return which == Resource::kCpu ? usage.cpu_p95.value_or(0) : usage.memory_max.value_or(0);
    };
    double used = 0;
    for (const Draft& draft : drafts) used += used_by(draft);
    Draft& largest = *std::ranges::max_element(drafts, {}, used_by);
    const std::int64_t room = largest_request(size)[which];
    if (used <= kNearlyFull * room) continue;
    largest.danger(
        fmt::format("{} fills its size", name_of(which)),
        fmt::format("The pod's {} is {}, and its Fargate size, {}, holds {}.",
                    which == Resource::kCpu ? "CPU p95" : "memory peak", format_amount(which, used),
                    fargate_size_name(size), format_amount(which, room)));
  }
}

void describe_size(std::span<Draft> drafts, Total need, Total size) {
  std::vector<std::string> kept;
  for (const Draft& draft : drafts) {
    if (draft.is_running() && !draft.advice.suggested) kept.push_back(draft.container.name);
  }
  const std::string text = fmt::format(
      "The pod needs {} CPU and {}{}. With Fargate's own 256Mi, the cheapest size for that is {}, "
      "and what it has to spare costs nothing.",
      format_cpu(need.cpu), format_memory(need.memory),
      kept.empty() ? "" : ", counting " + join(kept, " and ") + " at today's requests",
      fargate_size_name(size));
  for (Draft& draft : drafts) {
    if (is_sized(draft, Resource::kCpu) || is_sized(draft, Resource::kMemory)) draft.note("", text);
  }
}

// The price is parted among the containers that get numbers, alike before and after, so that each
// row moves as its pod's bill does.
void share_price(std::span<Draft> drafts) {
  const bool any_runs_sized = std::ranges::any_of(
      drafts, [](const Draft& draft) { return draft.is_running() && draft.advice.suggested; });
  const auto weight = [&](const Draft& draft) {
    if (!draft.is_running() || (any_runs_sized && !draft.advice.suggested)) return 0.0;
    return std::max(hourly_cost(draft.next().requests, {kGibWorthACore, 1}), 1e-6);
  };
  double total = 0;
  for (const Draft& draft : drafts) total += weight(draft);
  for (Draft& draft : drafts) draft.advice.fargate->share = total > 0 ? weight(draft) / total : 0;
}

// False if there is no number to give.
bool choose_and_fill(std::span<Draft> drafts) {
  const PodSpec needs = suggested_pod(drafts);
  const Total need = pod_need(drafts, needs);
  const auto size = billed_size(need);
  if (!size) {
    refuse(drafts, need);
    return false;
  }
  if (!any_suggested(drafts)) return false;
  for (const Resource which : kResources) fill_resource(drafts, needs, which, *size);
  describe_size(drafts, need, *size);
  return true;
}

Millicores cpu_for_peaks(const Aggregate& seen) {
  return std::llround(std::min<double>(kCpuMargin * seen.cpu().quantile(kCpuQuantile), kMaxAmount));
}

}  // namespace

void cover_cpu_peaks(Draft& draft, const Aggregate& seen) {
  if (draft.settings.cpu_limit != CpuLimitRule::kEqual || !draft.is_measured(Resource::kCpu))
    return;
  draft.raise_request(Resource::kCpu, cpu_for_peaks(seen), "p99 and 15%");
}

void hold_out_pod(std::span<Draft> drafts) {
  std::vector<Draft> replay(drafts.begin(), drafts.end());
  std::vector<std::optional<Split>> splits;
  for (Draft& draft : replay) {
    const bool measured = draft.advice.is_measured();
    const auto& split = splits.emplace_back(measured ? own_split(draft.summary()) : std::nullopt);
    if (!split) continue;
    const Aggregate past(split->learn);
    const Size size = size_from(past, draft.strategy, draft.settings);
    const Millicores cpu =
        draft.bounds().capped(Resource::kCpu, std::max(size.cpu, cpu_for_peaks(past)));
    draft.suggested() = {{cpu, size.memory}, {cpu, size.memory_limit}};
  }
  if (!choose_and_fill(replay)) return;
  for (std::size_t i = 0; i < replay.size(); ++i) {
    if (!splits[i]) continue;
    const Resources& own = replay[i].next();
    drafts[i].advice.evidence.holdout = score(
        {*own.requests.cpu, *own.requests.memory, *own.limits.memory}, Aggregate(splits[i]->test));
  }
}

void fit_fargate_size(std::span<Draft> drafts) {
  choose_and_fill(drafts);
  // A held container may have been using what its limit lends it of the size.
  for (Draft& draft : drafts) {
    const Amount& today = draft.current().limits.memory;
    if (draft.advice.suggested && draft.is_held(Resource::kMemory) &&
        today > draft.suggested().limits.memory) {
      draft.set_limit(Resource::kMemory, today, kSetByHold);
    }
  }
}

void price_fargate_size(std::span<Draft> drafts) {
  const Workload& workload = drafts.front().workload;
  const auto current =
      drafts.front().advice.current_known ? billed_size_of(workload) : std::nullopt;
  if (current) name_full_size(drafts, *current);
  std::optional<Total> suggested;
  if (any_suggested(drafts)) suggested = billed_size(effective_request(suggested_pod(drafts)));
  for (Draft& draft : drafts) {
    if (!suggested) draft.advice.evidence.holdout.reset();
    if (!suggested || current || !draft.advice.current_known || !draft.advice.changes()) continue;
    draft.danger("fits no size today",
                 "Today's requests fit no Fargate size, so its pods stay Pending.");
  }
  // Where the pod's annotation differs from the calculation, the same sum is still the same bill.
  if (current && suggested && suggested == billed_size(effective_request(workload.spec))) {
    suggested = current;
  }
  for (Draft& draft : drafts) {
    draft.advice.fargate->current = current;
    draft.advice.fargate->suggested = suggested;
  }
  share_price(drafts);
}

}  // namespace snug
