#include "kube/autoscalers.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "kube/node.h"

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

void add_metric(Hpa& hpa, const Doc& resource, const Doc& container, std::optional<int> percent,
                const std::string& path) {
  for (const Resource which : kResources) {
    if (resource.text() != key_of(which)) continue;
    hpa.metrics.push_back({which, container.text(), percent > 0 ? percent : std::nullopt, path});
  }
}

// An unquoted Off is YAML's false.
bool is_off(const Doc& mode) { return is_one_of(mode.text(), {"Off", "false"}); }

std::vector<VpaContainerPolicy> read_policies(const Doc& vpa_spec) {
  std::vector<VpaContainerPolicy> policies;
  for (const Doc& entry : vpa_spec.at_path("resourcePolicy.containerPolicies")) {
    const Doc& values = entry["controlledValues"];
    VpaContainerPolicy policy{.container = entry["containerName"].text(),
                              .off = is_off(entry["mode"]),
                              .requests_only = values.text() == "RequestsOnly",
                              .max_allowed = read_amounts(entry["maxAllowed"]),
                              .line = std::max(entry.line(), values.line()),
                              .max_allowed_line = entry["maxAllowed"].line()};
    if (const Doc& controlled = entry["controlledResources"]; controlled.is_list()) {
      for (const Resource which : kResources) {
        policy.controls[which] = has(controlled.texts(), key_of(which));
      }
    }
    policies.push_back(std::move(policy));
  }
  return policies;
}

}  // namespace

Hpa read_hpa(Meta meta, const Doc& object) {
  const Doc& spec = object["spec"];
  Hpa hpa{.meta = std::move(meta),
          .target = read_target(spec["scaleTargetRef"]),
          .min_replicas = read_count(spec["minReplicas"]).value_or(1),
          .max_replicas = read_count(spec["maxReplicas"]).value_or(1)};
  int index = 0;
  for (const Doc& metric : spec["metrics"]) {
    const std::string type = metric["resource"].is_map() ? "resource" : "containerResource";
    const Doc& source = metric[type];
    const std::string field = source["targetAverageUtilization"].is_null()
                                  ? "target.averageUtilization"
                                  : "targetAverageUtilization";
    add_metric(hpa, source["name"], source["container"], read_count(source.at_path(field)),
               fmt::format("spec.metrics.{}.{}.{}", index++, type, field));
  }
  if (spec["metrics"].children().empty()) {
    const auto percent = read_count(spec["targetCPUUtilizationPercentage"]);
    const bool is_v1 = percent || object["apiVersion"].text() == "autoscaling/v1";
    add_metric(hpa, "cpu", {}, percent.value_or(kDefaultCpuPercent),
               is_v1 ? "spec.targetCPUUtilizationPercentage" : "spec.metrics");
  }
  return hpa;
}

Hpa read_scaled_object(Meta meta, const Doc& object) {
  const Doc& spec = object["spec"];
  Hpa hpa{.meta = std::move(meta),
          .target = read_target(spec["scaleTargetRef"]),
          .min_replicas = read_count(spec["minReplicaCount"]).value_or(0),
          .max_replicas = read_count(spec["maxReplicaCount"]).value_or(100)};
  int index = 0;
  for (const Doc& trigger : spec["triggers"]) {
    const Doc& settings = trigger["metadata"];
    const bool relative =
        trigger["metricType"].text() == "Utilization" || settings["type"].text() == "Utilization";
    add_metric(hpa, trigger["type"], settings["containerName"],
               relative ? read_count(settings["value"]) : std::nullopt,
               fmt::format("spec.triggers.{}.metadata.value", index++));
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
  return {.meta = std::move(meta),
          .target = read_target(spec["targetRef"]),
          .updates_pods = !is_off(spec.at_path("updatePolicy.updateMode")),
          .policies = read_policies(spec)};
}

Vpa read_hvpa(Meta meta, const Doc& object) {
  const Doc& vpa = object.at_path("spec.vpa");
  const bool idle = vpa.is_null() || is_off(vpa["deploy"]) ||
                    is_off(vpa.at_path("updatePolicy.updateMode")) ||
                    (is_off(vpa.at_path("scaleUp.updatePolicy.updateMode")) &&
                     is_off(vpa.at_path("scaleDown.updatePolicy.updateMode")));
  return {.meta = std::move(meta),
          .target = read_target(object.at_path("spec.targetRef")),
          .updates_pods = !idle,
          .policies = read_policies(vpa.at_path("template.spec"))};
}

}  // namespace snug
