#pragma once

#include <span>
#include <string>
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

// Calls `visit` with each of those HPAs' metrics that has a percent, after its HPA.
void for_each_target(std::span<const Hpa* const> hpas, const auto& visit) {
  for (const Hpa* hpa : lasting_hpas(hpas)) {
    for (const ResourceMetric& metric : hpa->metrics) {
      if (metric.percent) visit(*hpa, metric);
    }
  }
}

// Whether the container's request is a part of what the metric divides by.
bool counts_container(const ResourceMetric& metric, const Container& container);

// Whether it has a percent of containers' requests, and not of the pod's own.
inline bool follows_containers(const ResourceMetric& metric, const PodSpec& pod) {
  return metric.percent && (!metric.container.empty() || !pod.pod_level.requests[metric.resource]);
}

// No target is raised above this. An HPA acts only 10% past its target, and on a full node a pod
// gets no more than it requests.
constexpr int kHighestTarget = 90;

// What the metric divides by. Nothing if a container lacks the request, so that the metric fails.
Amount metric_request(const ResourceMetric& metric, const PodSpec& pod);

// The functions below take a metric that has a percent, and admitted pods.

// The highest target that a cut may bring. `limit_follows` says that the limit falls to the
// request, as on Fargate, and usage cannot pass it.
int highest_target(const ResourceMetric& metric, const PodSpec& today, bool limit_follows);

// The least `metric_request` with which a target that is allowed scales out no sooner than today.
std::int64_t least_request(const ResourceMetric& metric, const PodSpec& today, bool limit_follows);

struct TargetMove {
  int percent = 0;
  bool is_sooner = false;  // No allowed target keeps today's trigger, so it scales out sooner.
};

// The target that goes with `after`: it keeps request times target, or stays if the HPA `idles`.
TargetMove target_after(const ResourceMetric& metric, const PodSpec& before, const PodSpec& after,
                        bool on_fargate, bool idles = false);

// The end of a sentence on why the target moves.
std::string why_target_moves(const ResourceMetric& metric, TargetMove move);

}  // namespace snug
