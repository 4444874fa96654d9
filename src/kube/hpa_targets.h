#pragma once

#include <span>
#include <string_view>
#include <vector>
#include "kube/autoscalers.h"
#include "kube/pod_spec.h"

// An HPA's target is a share of the request, so the two must move together.
namespace snug {

inline bool is_keda(const Hpa& hpa) { return hpa.meta.kind == "ScaledObject"; }

inline std::string_view min_replicas_path(const Hpa& hpa) {
  return is_keda(hpa) ? "spec.minReplicaCount" : "spec.minReplicas";
}

// Those of one workload's in which a change lasts: KEDA rewrites the HPA that it makes.
std::vector<const Hpa*> lasting_hpas(std::span<const Hpa* const> hpas);

// Whether the container's request is a part of what the metric divides by.
bool counts_container(const ResourceMetric& metric, const Container& container);

// The target that keeps the same trigger when the request goes from `before` to `after`, both above
// zero. It is rounded up, so that the same load never brings more replicas.
int moved_percent(int percent, double before, double after);

}  // namespace snug
