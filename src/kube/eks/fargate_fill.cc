#include "kube/eks/fargate_fill.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "kube/eks/fargate_sizes.h"
#include "kube/pod_math.h"

namespace snug {
namespace {

constexpr Total kStep{1, kMi};
// The least that becomes the limit of a container whose need is unknown.
constexpr Total kLeastGuess{50, 64 * kMi};

using FillSteps = std::vector<std::int64_t>;

std::int64_t sum_of(const FillSteps& steps) {
  return std::accumulate(steps.begin(), steps.end(), std::int64_t{0});
}

// Adds `spare` to the shares, in proportion to weights that are not all zero.
void spread(std::int64_t spare, FillSteps weights, FillSteps& shares) {
  std::int64_t weight_left = sum_of(weights);
  for (std::size_t i = 0; i < shares.size() && weight_left > 0; ++i) {
    const std::int64_t part = (spare * weights[i] + weight_left / 2) / weight_left;
    shares[i] += part;
    spare -= part;
    weight_left -= weights[i];
  }
}

// Parts `room` among containers that ask for `asked`, all in steps. A share of 0 is no share.
std::optional<FillSteps> share_out(std::int64_t room, const FillSteps& asked,
                                   std::int64_t least_guess) {
  const auto count = static_cast<std::int64_t>(asked.size());
  const std::int64_t unset = std::ranges::count(asked, 0);
  FillSteps shares = asked;
  if (room < count - unset) return std::nullopt;
  if (unset == count) {
    spread(room, FillSteps(asked.size(), 1), shares);
  } else if (room < sum_of(asked)) {
    for (std::int64_t& share : shares) share = std::min<std::int64_t>(share, 1);
    FillSteps above_least = asked;
    for (std::int64_t& weight : above_least) weight = std::max<std::int64_t>(weight - 1, 0);
    spread(room - sum_of(shares), above_least, shares);
  } else {
    const std::int64_t guess = (room - sum_of(asked)) / count;
    if (guess >= least_guess) std::ranges::replace(shares, 0, guess);
    spread(room - sum_of(shares), asked, shares);
  }
  return shares;
}

// Fills one resource of a pod's containers.
struct Filler {
  Resource which;
  std::int64_t room;
  const std::vector<std::string>& fixed;

  std::int64_t request_of(const Container& container) const {
    return std::max<std::int64_t>(container.resources.requests[which].value_or(0), 0);
  }

  void set(Container& container, std::int64_t steps) const {
    if (steps <= 0) return;
    container.resources.requests[which] = container.resources.limits[which] = steps * kStep[which];
  }

  bool fill_running(PodSpec& spec, bool sidecars_grow) const {
    std::int64_t left = room;
    std::vector<Container*> sharing;
    FillSteps asked;
    for (Container& container : spec.containers) {
      if (container.role == Role::kInit) continue;
      if (!has(fixed, container.name)) {
        if (container.role == Role::kApp || sidecars_grow) {
          sharing.push_back(&container);
          asked.push_back(round_up(request_of(container), kStep[which]) / kStep[which]);
          continue;
        }
        set(container, request_of(container) / kStep[which]);
      }
      left -= request_of(container);
    }
    if (left < 0) return false;
    const auto shares = share_out(left / kStep[which], asked, kLeastGuess[which] / kStep[which]);
    if (!shares) return false;
    for (std::size_t i = 0; i < sharing.size(); ++i) set(*sharing[i], (*shares)[i]);
    return true;
  }

  bool fill_inits(PodSpec& spec, bool may_shrink) const {
    std::int64_t left = room;
    for (Container& container : spec.containers) {
      if (container.role == Role::kSidecar) left -= request_of(container);
      if (container.role != Role::kInit) continue;
      if (!has(fixed, container.name)) {
        const std::int64_t steps = left / kStep[which];
        if (!may_shrink && steps < request_of(container) / kStep[which]) return false;
        set(container, steps);
      }
      if (request_of(container) > left) return false;
    }
    return true;
  }

  bool try_each_way(PodSpec& spec) const {
    for (const bool inits_may_shrink : {false, true}) {
      for (const bool sidecars_grow : {true, false}) {
        PodSpec attempt = spec;
        if (!fill_running(attempt, sidecars_grow) || !fill_inits(attempt, inits_may_shrink))
          continue;
        spec = std::move(attempt);
        return true;
      }
    }
    return false;
  }

  bool fill_containers(PodSpec& spec) const {
    if (try_each_way(spec)) return true;
    // Sidecars can take all of a smaller size. Then they shrink along with the init containers.
    const std::int64_t asked = effective_request({.containers = spec.containers})[which];
    if (asked <= room) return false;
    for (Container& container : spec.containers) {
      if (has(fixed, container.name) || request_of(container) == 0) continue;
      const std::int64_t steps = request_of(container) / kStep[which];
      set(container,
          std::max<std::int64_t>(steps * (room / kStep[which]) / (asked / kStep[which] + 1), 1));
    }
    return try_each_way(spec);
  }

  // The API server refuses containers that ask for more than their pod, or have a higher limit.
  bool fill_pod_level(PodSpec& spec) const {
    const std::int64_t whole = room / kStep[which] * kStep[which];
    if (whole <= 0) return false;
    if (effective_request({.containers = spec.containers})[which] > whole &&
        !Filler{which, whole, fixed}.fill_containers(spec)) {
      return false;
    }
    spec.pod_level.requests[which] = spec.pod_level.limits[which] = whole;
    for (Container& container : spec.containers) {
      Amount& limit = container.resources.limits[which];
      if (limit <= whole) continue;
      if (has(fixed, container.name)) {
        spec.pod_level.limits[which].reset();
      } else {
        limit = whole;
      }
    }
    return true;
  }
};

}  // namespace

std::optional<PodSpec> fill(const PodSpec& spec, Total size,
                            const std::vector<std::string>& fixed) {
  PodSpec filled = spec;
  for (const Resource which : kResources) {
    const Filler filler{which, largest_request(size)[which] - spec.overhead[which].value_or(0),
                        fixed};
    const bool fits = spec.pod_level.requests[which] ? filler.fill_pod_level(filled)
                                                     : filler.fill_containers(filled);
    if (!fits) return std::nullopt;
  }
  return filled;
}

std::vector<std::string> injected_containers(const Workload& workload) {
  std::vector<std::string> names;
  for (const WorkloadContainer& one : workload.containers) {
    if (one.injected) names.push_back(one.container.name);
  }
  return names;
}

}  // namespace snug
