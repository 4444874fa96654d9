#pragma once

#include <span>
#include <string_view>

#include <vector>
#include "kube/meta.h"
#include "kube/pod_spec.h"
#include "kube/resources.h"

namespace snug {

// One entry of a LimitRange, with the defaults that the API server gives it.
struct LimitRangeItem {
  bool per_pod = false;  // Otherwise it holds for each container.
  Amounts min;
  Amounts max;
  Resources defaults;
  PerResource<std::optional<double>> max_ratio;  // Of limit to request.
  int line = 0;
};

struct LimitRange {
  Meta meta;
  std::vector<LimitRangeItem> items;
};

struct Quota {
  Meta meta;
  Resources hard;
  Resources used;
  bool scoped = false;  // It counts only some of the namespace's pods.
  Selector scopes;      // Keyed by scope. Empty for a scoped quota from an old snapshot.
};

LimitRange read_limit_range(Meta meta, const Doc& object);
Quota read_quota(Meta meta, const Doc& object);

using LimitRanges = std::span<const LimitRange* const>;

// What the API server makes of a container's resources when it creates the pod: a limit with no
// request becomes the request, and then the namespace's LimitRanges fill what is still missing.
Resources admitted(Resources written, LimitRanges ranges);
PodSpec admitted(PodSpec written, LimitRanges ranges);

// What the scheduler reserves for an admitted pod: the larger of its running containers and its
// most demanding init step, or the pod-level request, plus overhead.
Total effective_request(const PodSpec& spec);

// As a LimitRange for pods adds them up, which is without overhead. A value is unset if no
// container has it.
Resources pod_totals(const PodSpec& spec);

enum class Qos : std::uint8_t { kBestEffort, kBurstable, kGuaranteed };
Qos qos_of(const PodSpec& admitted_spec);
std::string_view name_of(Qos qos);

// Adds `count` times `each`, and stops short of overflow: a template can ask for a million pods of
// 256Ti.
void add_copies(Total& sum, const Total& each, int count = 1);

}  // namespace snug
