#include "kube/workload_kinds.h"

#include "base/text.h"

namespace snug {
namespace {

WorkloadKind templated(std::string kind, std::string group,
                       std::string replicas_path = "spec.replicas") {
  return {std::move(kind), std::move(group), "spec.template", std::move(replicas_path)};
}

// `spec` is the path of a Job's spec.
WorkloadKind job(std::string kind, std::string group, const std::string& spec) {
  return {std::move(kind), std::move(group), spec + ".template", spec + ".parallelism",
          spec + ".completions"};
}

WorkloadKind operated(std::string kind, std::string group, std::string container,
                      std::string replicas_path = "spec.replicas") {
  return {.kind = std::move(kind),
          .group = std::move(group),
          .replicas_path = std::move(replicas_path),
          .blocks = {{std::move(container), "spec.resources"}}};
}

WorkloadKind monitoring(std::string kind, std::string container) {
  WorkloadKind made = operated(std::move(kind), "monitoring.coreos.com", std::move(container));
  made.pod_spec_path = "spec";
  made.blocks.push_back({"thanos-sidecar", "spec.thanos.resources", /*optional=*/true});
  made.operator_containers = {"config-reloader", "init-config-reloader", "thanos-sidecar"};
  return made;
}

WorkloadKind knative(std::string kind) {
  WorkloadKind made = templated(std::move(kind), "serving.knative.dev", "");
  made.unnamed_container = "user-container";
  return made;
}

const std::vector<WorkloadKind>& known_kinds() {
  static const std::vector<WorkloadKind> kinds{
      templated("Deployment", "apps"),
      templated("ReplicaSet", "apps"),
      templated("StatefulSet", "apps"),
      templated("DaemonSet", "apps", "status.desiredNumberScheduled"),
      templated("ReplicationController", "core"),
      job("Job", "batch", "spec"),
      job("CronJob", "batch", "spec.jobTemplate.spec"),
      templated("Rollout", "argoproj.io"),
      job("ScaledJob", "keda.sh", "spec.jobTargetRef"),
      templated("DeploymentConfig", "apps.openshift.io"),
      templated("DeploymentConfig", "core"),
      knative("Service"),
      knative("Configuration"),
      templated("CloneSet", "apps.kruise.io"),
      templated("StatefulSet", "apps.kruise.io"),
      templated("DaemonSet", "apps.kruise.io", "status.desiredNumberScheduled"),
      templated("BroadcastJob", "apps.kruise.io", "status.desired"),
      job("AdvancedCronJob", "apps.kruise.io", "spec.template.jobTemplate.spec"),
      monitoring("Prometheus", "prometheus"),
      monitoring("PrometheusAgent", "prometheus"),
      monitoring("Alertmanager", "alertmanager"),
      monitoring("ThanosRuler", "thanos-ruler"),
      operated("Cluster", "postgresql.cnpg.io", "postgres", "spec.instances"),
      operated("OpenTelemetryCollector", "opentelemetry.io", "otc-container"),
      operated("KafkaConnect", "kafka.strimzi.io", "connect"),
      operated("MariaDB", "k8s.mariadb.com", "mariadb"),
  };
  return kinds;
}

}  // namespace

std::string_view group_of(std::string_view api_version) {
  if (api_version.empty()) return "";
  const auto slash = api_version.find('/');
  if (slash == std::string_view::npos) return "core";
  const std::string_view group = api_version.substr(0, slash);
  return group == "extensions" ? "apps" : group;  // The workloads' first home.
}

bool borrows_name(std::string_view kind, std::string_view group) {
  // A custom group must have a dot, and those of these kinds have none.
  return contains(group, ".") &&
         is_one_of(kind, {"ConfigMap", "CronJob", "DaemonSet", "Deployment",
                          "HorizontalPodAutoscaler", "Job", "LimitRange", "Namespace", "Node",
                          "Pod", "PodDisruptionBudget", "ReplicaSet", "ReplicationController",
                          "ResourceQuota", "Service", "StatefulSet"});
}

const WorkloadKind* find_workload_kind(std::string_view kind, std::string_view group,
                                       std::span<const WorkloadKind> declared) {
  for (const std::span<const WorkloadKind> table : {declared, std::span(known_kinds())}) {
    for (const WorkloadKind& row : table) {
      if (row.kind != kind) continue;
      // A mistyped built-in group, such as `v1` on a Deployment, still means that kind.
      const bool both_built_in = !contains(group, ".") && !contains(row.group, ".");
      if (row.group.empty() || group.empty() || row.group == group || both_built_in) return &row;
    }
  }
  return nullptr;
}

}  // namespace snug
