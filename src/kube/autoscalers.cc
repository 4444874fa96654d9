#include "kube/autoscalers.h"

#include <algorithm>

#include "base/text.h"

namespace snug {
namespace {

// What an HPA with no metric at all follows.
constexpr int kDefaultCpuPercent = 80;

// KEDA writes its numbers as strings.
std::optional<int> read_count(const Doc& value) {
  const auto count = parse_integer(value.text());
  if (!count || *count < 0 || *count > kMaxCount) return std::nullopt;
  return static_cast<int>(*count);
}

Reference read_target(const Doc& reference) {
  const std::string& kind = reference["kind"].text();
  return {kind.empty() ? "Deployment" : kind, reference["name"].text()};
}

void add_metric(Hpa& hpa, const Doc& resource, const Doc& container, std::optional<int> percent) {
  for (const Resource which : kResources) {
    if (resource.text() != key_of(which)) continue;
    hpa.metrics.push_back({which, container.text(), percent > 0 ? percent : std::nullopt});
  }
}

}  // namespace

Hpa read_hpa(Meta meta, const Doc& object) {
  const Doc& spec = object["spec"];
  Hpa hpa{.meta = std::move(meta),
          .target = read_target(spec["scaleTargetRef"]),
          .min_replicas = read_count(spec["minReplicas"]).value_or(1),
          .max_replicas = read_count(spec["maxReplicas"]).value_or(1)};
  for (const Doc& metric : spec["metrics"]) {
    const Doc& source = metric[metric["resource"].is_map() ? "resource" : "containerResource"];
    add_metric(hpa, source["name"], source["container"],
               std::max(read_count(source.at_path("target.averageUtilization")),
                        read_count(source["targetAverageUtilization"])));
  }
  if (spec["metrics"].children().empty()) {
    add_metric(hpa, "cpu", {},
               read_count(spec["targetCPUUtilizationPercentage"]).value_or(kDefaultCpuPercent));
  }
  return hpa;
}

Hpa read_scaled_object(Meta meta, const Doc& object) {
  const Doc& spec = object["spec"];
  Hpa hpa{.meta = std::move(meta),
          .target = read_target(spec["scaleTargetRef"]),
          .min_replicas = read_count(spec["minReplicaCount"]).value_or(0),
          .max_replicas = read_count(spec["maxReplicaCount"]).value_or(100)};
  for (const Doc& trigger : spec["triggers"]) {
    const Doc& settings = trigger["metadata"];
    const bool relative =
        trigger["metricType"].text() == "Utilization" || settings["type"].text() == "Utilization";
    add_metric(hpa, trigger["type"], settings["containerName"],
               relative ? read_count(settings["value"]) : std::nullopt);
  }
  return hpa;
}

bool Vpa::controls(std::string_view container, Resource which) const {
  // A named policy replaces the "*" policy; the two are not merged.
  auto policy = std::ranges::find(policies, container, &VpaContainerPolicy::container);
  if (policy == policies.end()) {
    policy = std::ranges::find(policies, "*", &VpaContainerPolicy::container);
  }
  return updates_pods && (policy == policies.end() || (!policy->off && policy->controls[which]));
}

Vpa read_vpa(Meta meta, const Doc& object) {
  const Doc& spec = object["spec"];
  // An unquoted Off is YAML's false.
  const auto is_off = [](const Doc& mode) { return is_one_of(mode.text(), {"Off", "false"}); };
  Vpa vpa{.meta = std::move(meta),
          .target = read_target(spec["targetRef"]),
          .updates_pods = !is_off(spec.at_path("updatePolicy.updateMode"))};
  for (const Doc& entry : spec.at_path("resourcePolicy.containerPolicies")) {
    VpaContainerPolicy policy{.container = entry["containerName"].text(),
                              .off = is_off(entry["mode"])};
    if (const Doc& controlled = entry["controlledResources"]; controlled.is_list()) {
      for (const Resource which : kResources) {
        policy.controls[which] = has(controlled.texts(), key_of(which));
      }
    }
    vpa.policies.push_back(std::move(policy));
  }
  return vpa;
}

}  // namespace snug
