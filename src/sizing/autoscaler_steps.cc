// An HPA's target is a share of the request, so the two must move together. The request comes from
// usage alone, which is why a second run changes neither.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sizing/steps.h"

namespace snug {
namespace {

bool counts(const Draft& draft, const ResourceMetric& metric) {
  return draft.container.role != Role::kInit &&
         (metric.container.empty() || metric.container == draft.container.name);
}

// Rounded up, so that the same load never brings more replicas.
int moved_target(std::span<Draft> drafts, const ResourceMetric& metric) {
  if (metric.container.empty() &&
      drafts.front().workload.spec.pod_level.requests[metric.resource]) {
    return *metric.percent;
  }
  double today = 0;
  double next = 0;
  for (const Draft& draft : drafts) {
    if (!counts(draft, metric)) continue;
    const Amount& request = draft.current().requests[metric.resource];
    // Without every request the metric fails, so there is no behaviour to keep.
    if (!request) return *metric.percent;
    today += *request;
    next += draft.advice.suggested.value_or(draft.current()).requests[metric.resource].value_or(0);
  }
  if (today == 0 || next == 0) return *metric.percent;
  return static_cast<int>(std::clamp(std::ceil(*metric.percent * today / next - 1e-9), 1.0, 1e6));
}

void move_target(std::span<Draft> drafts, const Hpa& hpa, const ResourceMetric& metric) {
  const Resource which = metric.resource;
  const int target = moved_target(drafts, metric);
  for (Draft& draft : drafts) {
    if (!counts(draft, metric)) continue;
    HpaAdvice& advice = *draft.advice.hpa;
    if (!advice.target_percent[which] || !metric.container.empty()) {
      advice.autoscaler = {hpa.meta.kind, hpa.meta.name};
      advice.target_percent[which] = metric.percent;
      advice.suggested_target_percent[which] = target;
    }
    if (target == metric.percent) continue;
    draft.caution(
        fmt::format("HPA target {}% to {}%", *metric.percent, target),
        fmt::format(
            "In the same change, move the {} target of {} {} from {}% to {}%, so that the same "
            "load brings the same replicas.{}",
            name_of(which), hpa.meta.kind, hpa.meta.name, *metric.percent, target,
            target > 100 ? " Pods then use more than they request before it scales out." : ""));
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

void move_autoscaler_targets(std::span<Draft> drafts) {
  const Workload& workload = drafts.front().workload;
  const bool has_keda = std::ranges::any_of(
      workload.hpas, [](const Hpa* hpa) { return hpa->meta.kind == "ScaledObject"; });
  for (const Hpa* hpa : workload.hpas) {
    // KEDA rewrites the HPA that it makes, so the change belongs in the ScaledObject.
    if (has_keda && hpa->meta.kind != "ScaledObject") continue;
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
