#include "sizing/filling.h"

#include <fmt/format.h>

#include <algorithm>

#include "kube/admission.h"
#include "kube/eks/fargate_fill.h"
#include "kube/eks/fargate_sizes.h"
#include "kube/pod_math.h"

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

}  // namespace

bool is_sized(const Draft& draft, Resource which) {
  const Evidence& evidence = draft.advice.evidence;
  return draft.is_in_pod() && draft.advice.is_measured() &&
         evidence.request_set_by[which].kind != SetBy::Kind::kNoData &&
         evidence.limit_set_by[which].kind != SetBy::Kind::kNoData &&
         draft.next().requests[which] && draft.next().requests[which] == draft.next().limits[which];
}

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

}  // namespace snug
