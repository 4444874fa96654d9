// Fargate bills a pod by its size, and nothing can be borrowed from a node. So the earlier steps
// give each container its need, with limits equal to requests, and these buy the cheapest size that
// holds them all and hand out the rest of it.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "kube/eks/fargate_sizes.h"
#include "kube/pod_math.h"
#include "sizing/filling.h"
#include "sizing/holdout.h"
#include "sizing/steps.h"

namespace snug {
namespace {

constexpr double kCpuQuantile = 0.99;
constexpr double kCpuMargin = 1.15;
constexpr double kNearlyFull = 0.9;

bool is_running(const Draft& draft) {
  return draft.container.role != Role::kInit && draft.is_in_pod();
}

// What a container with no history and no request uses is unknown, so nothing is taken from its
// pod.
Total pod_need(std::span<Draft> drafts, const PodSpec& needs) {
  Total need = effective_request(needs);
  const Total today = effective_request(drafts.front().workload.spec);
  for (const Resource which : kResources) {
    const auto unknown = std::ranges::find_if(drafts, [&](const Draft& draft) {
      return is_running(draft) && !(draft.next().requests[which] > 0);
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
      if (!is_running(draft)) return 0.0;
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
    if (is_running(draft) && !draft.advice.suggested) kept.push_back(draft.container.name);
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
  const bool any_suggested = std::ranges::any_of(
      drafts, [](const Draft& draft) { return is_running(draft) && draft.advice.suggested; });
  const auto weight = [&](const Draft& draft) {
    if (!is_running(draft) || (any_suggested && !draft.advice.suggested)) return 0.0;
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
  if (std::ranges::none_of(drafts,
                           [](const Draft& draft) { return draft.advice.suggested.has_value(); })) {
    return false;
  }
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
  std::vector<Draft> trial(drafts.begin(), drafts.end());
  std::vector<std::optional<Split>> splits;
  for (Draft& draft : trial) {
    const bool measured = draft.advice.is_measured();
    const auto& split = splits.emplace_back(measured ? own_split(draft.summary) : std::nullopt);
    if (!split) continue;
    const Aggregate past(split->learn);
    const Size size = size_from(past, draft.strategy, draft.settings);
    const Millicores cpu =
        draft.bounds().capped(Resource::kCpu, std::max(size.cpu, cpu_for_peaks(past)));
    draft.suggested() = {{cpu, size.memory}, {cpu, size.memory_limit}};
  }
  if (!choose_and_fill(trial)) return;
  for (std::size_t i = 0; i < trial.size(); ++i) {
    if (!splits[i]) continue;
    const Resources& own = trial[i].next();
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
  if (std::ranges::any_of(drafts,
                          [](const Draft& one) { return one.advice.suggested.has_value(); })) {
    suggested = billed_size(effective_request(suggested_pod(drafts)));
  }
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
