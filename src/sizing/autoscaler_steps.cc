// An HPA's target is a share of the request, so the two must move together. The request comes from
// usage alone, which is why a second run changes neither.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kube/hpa_targets.h"
#include "sizing/steps.h"

namespace snug {
namespace {

// The default memory limit is over 1.25 times the peak, so no load that was seen passes this share.
constexpr double kScaleOutShareOfLimit = 0.8;
constexpr int kOddlyLowTarget = 25;

int moved_target(std::span<Draft> drafts, const ResourceMetric& metric) {
  if (metric.container.empty() &&
      drafts.front().workload.spec.pod_level.requests[metric.resource]) {
    return *metric.percent;
  }
  double today = 0;
  double next = 0;
  for (const Draft& draft : drafts) {
    if (!counts_container(metric, draft.container)) continue;
    const Amount& request = draft.current().requests[metric.resource];
    // Without every request the metric fails, so there is no behaviour to keep.
    if (!request) return *metric.percent;
    today += *request;
    next += draft.next().requests[metric.resource].value_or(0);
  }
  if (today == 0 || next == 0) return *metric.percent;
  return moved_percent(*metric.percent, today, next);
}

// Over the containers that the metric counts. An amount that one of them lacks is unset.
Resources total_of(std::span<Draft> drafts, const ResourceMetric& metric, bool suggested) {
  const Resource which = metric.resource;
  const auto plus = [](const Amount& a, const Amount& b) {
    return a && b > 0 ? Amount(*a + *b) : std::nullopt;
  };
  Resources total{{0, 0}, {0, 0}};
  for (const Draft& draft : drafts) {
    if (!counts_container(metric, draft.container)) continue;
    const Resources& own = suggested ? draft.next() : draft.current();
    total.requests[which] = plus(total.requests[which], own.requests[which]);
    total.limits[which] = plus(total.limits[which], own.limits[which]);
  }
  return total;
}

// Usage cannot pass a limit, so with a target beyond a lowered one it would never scale out.
std::optional<int> highest_target(std::span<Draft> drafts, const ResourceMetric& metric) {
  const Resource which = metric.resource;
  const Resources today = total_of(drafts, metric, false);
  Resources next = total_of(drafts, metric, true);
  // A filled size bounds its pod even if a container has no limit.
  if (drafts.front().on_fargate() && metric.container.empty() && next != today) {
    next.limits[which] = next.requests[which];
  }
  if (!today.requests[which] || !(next.requests[which] > 0) || !next.limits[which] ||
      (today.limits[which] && today.limits[which] <= next.limits[which]) ||
      drafts.front().workload.spec.pod_level.requests[which]) {
    return std::nullopt;
  }
  const double share_today =
      *metric.percent / 100.0 * *today.requests[which] / today.limits[which].value_or(kMaxAmount);
  const double share = std::clamp(share_today, kScaleOutShareOfLimit, 1.0);
  // More replicas seldom lower a pod's memory, so a target under its peak would run away.
  double peak = 0;
  for (const Draft& draft : drafts) {
    if (which == Resource::kMemory && counts_container(metric, draft.container) &&
        draft.advice.usage) {
      peak += draft.advice.usage->memory_max.value_or(0);
    }
  }
  const double trigger = std::max(share * *next.limits[which], peak);
  return static_cast<int>(std::min(std::ceil(100 * trigger / *next.requests[which] - 1e-9), 1e6));
}

void move_target(std::span<Draft> drafts, const Hpa& hpa, const ResourceMetric& metric) {
  const Resource which = metric.resource;
  const int target = target_for(drafts, metric);
  const bool comes_alive = !total_of(drafts, metric, false).requests[which] &&
                           total_of(drafts, metric, true).requests[which] &&
                           !drafts.front().workload.spec.pod_level.requests[which];
  for (Draft& draft : drafts) {
    if (!counts_container(metric, draft.container)) continue;
    HpaAdvice& advice = *draft.advice.hpa;
    if (!advice.target_percent[which] || !metric.container.empty()) {
      advice.autoscaler = {hpa.meta.kind, hpa.meta.name};
      advice.target_percent[which] = metric.percent;
      advice.suggested_target_percent[which] = target;
    }
    if (comes_alive) {
      draft.caution("HPA starts to scale",
                    fmt::format("{} {} cannot scale on {} without every request. With them it "
                                "starts to, at {}%, which may bring more replicas.",
                                hpa.meta.kind, hpa.meta.name, name_of(which), target));
    }
    if (target == metric.percent) continue;
    draft.caution(fmt::format("HPA target {}% to {}%", *metric.percent, target),
                  fmt::format("In the same change, move the {} target of {} {} from {}% to {}%, {}",
                              name_of(which), hpa.meta.kind, hpa.meta.name, *metric.percent, target,
                              why_target_moves(drafts, metric)));
  }
}

void name_vpa(Draft& draft, const Vpa& vpa) {
  PerResource<bool>& owned = draft.advice.vpa_owned;
  for (const Resource which : kResources) {
    owned[which] = owned[which] || vpa.controls(draft.container.name, which);
  }
  if (!owned.cpu && !owned.memory) return;
  draft.caution("VPA owns it",
                fmt::format("VPA {} owns {}: it overwrites the manifest's value when a pod starts.",
                            vpa.meta.name,
                            owned.cpu && owned.memory ? "these requests"
                            : owned.cpu               ? "the CPU request"
                                                      : "the memory request"));
}

}  // namespace

int target_for(std::span<Draft> drafts, const ResourceMetric& metric) {
  const int moved = moved_target(drafts, metric);
  return std::min(moved, highest_target(drafts, metric).value_or(moved));
}

std::string why_target_moves(std::span<Draft> drafts, const ResourceMetric& metric) {
  const int target = target_for(drafts, metric);
  if (target < moved_target(drafts, metric)) {
    return "so that it scales out before pods reach their new limit. That is sooner than today.";
  }
  std::string why = "so that the same load brings the same replicas.";
  if (target > 100) why += " Pods then use more than they request before it scales out.";
  if (target < kOddlyLowTarget && target < metric.percent) {
    why +=
        " Usage is far above today's target, which can hold it at its most replicas. A higher "
        "target would let it scale in.";
  }
  return why;
}

void move_autoscaler_targets(std::span<Draft> drafts) {
  const Workload& workload = drafts.front().workload;
  for (const Hpa* hpa : lasting_hpas(workload.hpas)) {
    for (Draft& draft : drafts) {
      if (draft.container.role != Role::kInit && !draft.advice.hpa) {
        draft.advice.hpa = HpaAdvice{.autoscaler = {hpa->meta.kind, hpa->meta.name}};
      }
    }
    for (const ResourceMetric& metric : hpa->metrics) {
      if (metric.percent) move_target(drafts, *hpa, metric);
    }
  }
  for (const Vpa* vpa : workload.vpas) {
    for (Draft& draft : drafts) {
      if (draft.container.role != Role::kInit) name_vpa(draft, *vpa);
    }
  }
}

}  // namespace snug
