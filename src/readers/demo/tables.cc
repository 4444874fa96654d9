#include "demo/tables.h"

namespace snug::demo {
namespace {

using enum Manager;

constexpr const char* kOnSystemPool = R"(
nodeSelector: {eks.amazonaws.com/nodegroup: system}
tolerations: [{key: CriticalAddonsOnly, operator: Exists}])";

constexpr const char* kOnMemoryPool = "nodeSelector: {eks.amazonaws.com/nodegroup: memory}";

constexpr const char* kEverywhere = R"(
tolerations: [{operator: Exists}]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
      - matchExpressions: [{key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}])";

// The add-on only prefers to spread, so both replicas stay on the node that came up first.
constexpr const char* kCoreDnsSpec = R"(
priorityClassName: system-cluster-critical
tolerations:
- {key: CriticalAddonsOnly, operator: Exists}
- {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
topologySpreadConstraints:
- maxSkew: 1
  topologyKey: topology.kubernetes.io/zone
  whenUnsatisfiable: ScheduleAnyway
  labelSelector: {matchLabels: {k8s-app: kube-dns}}
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
      - matchExpressions:
        - {key: kubernetes.io/os, operator: In, values: [linux]}
        - {key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
    - weight: 100
      podAffinityTerm:
        topologyKey: kubernetes.io/hostname
        labelSelector: {matchExpressions: [{key: k8s-app, operator: In, values: [kube-dns]}]})";

}  // namespace

// clang-format off
std::vector<PoolRow> pool_rows() {
  return {
      {"system",  2, "m6i.large",  2,  8, 29, "CriticalAddonsOnly"},
      {"general", 7, "m6i.xlarge", 4, 16, 58},
      {"memory",  2, "r6i.xlarge", 4, 32, 58},
  };
}

// Pods are placed in this order, so DaemonSets come first.
std::vector<WorkloadRow> workload_rows() {
  return {
      {.ns = "kube-system", .name = "aws-node", .kind = "DaemonSet", .manager = kPlatform,
       .containers = {{"aws-node", {"25m"}, {}, {.cpu = 3, .memory_mi = 58}}},
       .pod_spec = kEverywhere},
      // One node's logs keep it six times as busy as the rest.
      {.ns = "monitoring", .name = "fluent-bit", .kind = "DaemonSet", .manager = kFlux, .managed_by = "logging",
       .containers = {{"fluent-bit", {"200m", "256Mi"}, {"", "256Mi"}, {.cpu = 90, .memory_mi = 96, .wave = 0.3, .others = 0.16}}},
       .pod_spec = kEverywhere},
      {.ns = "kube-system", .name = "coredns", .replicas = 2, .pool = "system", .manager = kPlatform,
       .containers = {{"coredns", {"100m", "70Mi"}, {"", "170Mi"}, {.cpu = 14, .memory_mi = 34, .wave = 0.4},
                       Role::kApp, false, "image: eks/coredns:v1.11.4-eksbuild.2"}},
       .on_one_node = true, .pod_labels = "{k8s-app: kube-dns, eks.amazonaws.com/component: coredns}",
       .pod_spec = kCoreDnsSpec},
      // Nearly idle.
      {.ns = "platform", .name = "secret-sync", .replicas = 2, .pool = "system", .manager = kHelm, .managed_by = "secret-sync",
       .containers = {{"manager", {"500m", "128Mi"}, {"500m", "128Mi"}, {.cpu = 1.6, .memory_mi = 16}}},
       .pod_spec = kOnSystemPool},
      {.ns = "platform", .name = "cert-manager", .pool = "system", .manager = kHelm, .managed_by = "cert-manager",
       .containers = {{"controller", {}, {}, {.cpu = 4, .memory_mi = 62}}},
       .pod_spec = kOnSystemPool},
      {.ns = "platform", .name = "ingress", .replicas = 2, .manager = kFlux, .managed_by = "ingress",
       .containers = {{"proxy", {"200m", "192Mi"}, {"", "288Mi"}, {.cpu = 125, .memory_mi = 160, .wave = 0.45}}}},
      {.ns = "monitoring", .name = "prometheus-main", .kind = "StatefulSet", .pool = "memory", .manager = kOperator, .managed_by = "Prometheus",
       .containers = {{"prometheus", {"1", "12Gi"}, {"", "12Gi"}, {.cpu = 310, .memory_mi = 4300, .burst_cpu = 500, .burst_mi = 900}},
                      {"config-reloader", {}, {"200m", "50Mi"}, {.cpu = 0.4, .memory_mi = 13}}},
       .pod_spec = kOnMemoryPool},
      {.ns = "monitoring", .name = "grafana", .manager = kHelm, .managed_by = "grafana",
       .containers = {{"grafana", {"35m", "256Mi"}, {"", "512Mi"}, {.cpu = 18, .memory_mi = 190, .wave = 0.5}}},
       .has_vpa = true},

      // So over-provisioned that its HPA never leaves the minimum.
      {.ns = "shop", .name = "api", .replicas = 4, .manager = kArgoCd, .managed_by = "shop",
       .containers = {{"migrate", {"500m", "512Mi"}, {}, {.cpu = 120, .memory_mi = 90}, Role::kInit},
                      {"api", {"2", "4Gi"}, {"", "4Gi"}, {.cpu = 260, .memory_mi = 610, .wave = 0.55, .burst_cpu = 250}}},
       .last_rollout = 52 * kHour, .hpa = {12, 70}},
      // Its HPA follows the day.
      {.ns = "shop", .name = "storefront", .replicas = 2, .manager = kArgoCd, .managed_by = "shop",
       .containers = {{"web", {"500m", "1Gi"}, {"", "1Gi"}, {.cpu = 420, .memory_mi = 280, .wave = 0.65}}},
       .hpa = {8, 60}},
      // Throttled, and in the mesh.
      {.ns = "shop", .name = "checkout", .replicas = 3, .manager = kArgoCd, .managed_by = "shop",
       .containers = {{"checkout", {"200m", "512Mi"}, {"300m", "512Mi"}, {.cpu = 245, .memory_mi = 230, .wave = 0.5}},
                      {"istio-proxy", {"100m", "128Mi"}, {"2", "1Gi"}, {.cpu = 16, .memory_mi = 52, .wave = 0.5}, Role::kSidecar, true}},
       .last_rollout = 100 * kHour},
      {.ns = "shop", .name = "catalog", .replicas = 2, .manager = kHelm, .managed_by = "catalog",
       .containers = {{"catalog", {"1500m", "6Gi"}, {"", "6Gi"}, {.cpu = 130, .memory_mi = 1650, .wave = 0.4, .startup_cpu = 1700},
                       Role::kApp, false, "env: [{name: JAVA_TOOL_OPTIONS, value: -Xms1g -Xmx2g}]"}},
       .last_rollout = 75 * kHour},
      // Large uploads kill it.
      {.ns = "shop", .name = "image-worker", .replicas = 2, .manager = kArgoCd, .managed_by = "shop",
       .containers = {{"worker", {"500m", "512Mi"}, {"", "512Mi"}, {.cpu = 280, .memory_mi = 370, .wave = 0.3, .burst_cpu = 300, .burst_mi = 200}}}},
      {.ns = "shop", .name = "notifier", .manager = kArgoCd, .managed_by = "shop",
       .containers = {{"notifier", {"250m", "512Mi"}, {"", "1Gi"}, {.cpu = 35, .memory_mi = 180, .leak_mi_a_day = 85}}},
       .last_rollout = 8 * kDay},
      {.ns = "shop", .name = "search", .replicas = 2, .manager = kHelm, .managed_by = "search",
       .containers = {{"search", {}, {"1", "2Gi"}, {.cpu = 70, .memory_mi = 540, .wave = 0.5}}}},
      {.ns = "shop", .name = "recommendations", .replicas = 2, .manager = kArgoCd, .managed_by = "shop",
       .containers = {{"server", {"500m", "1Gi"}, {"", "1Gi"}, {.cpu = 60, .memory_mi = 310}}},
       .age = 2 * kHour},

      // A leader and its standby.
      {.ns = "data", .name = "orders-db", .kind = "StatefulSet", .replicas = 2, .pool = "memory", .manager = kHelm, .managed_by = "orders-db",
       .containers = {{"postgres", {"2", "16Gi"}, {"", "16Gi"}, {.cpu = 780, .memory_mi = 7400, .wave = 0.4, .burst_cpu = 600, .others = 0.12}}},
       .pod_spec = kOnMemoryPool},
      {.ns = "data", .name = "sales-export", .kind = "CronJob", .manager = kFlux, .managed_by = "data",
       .containers = {{"export", {"1", "4Gi"}, {"", "4Gi"}, {.cpu = 640, .memory_mi = 920}}},
       .run_every_hours = 6, .run_minutes = 14},

      // Fargate adds 256Mi, so each of these requests just tips into a larger size.
      {.ns = "partners", .name = "gateway", .replicas = 3, .pool = "fargate", .manager = kHelm, .managed_by = "partners",
       .containers = {{"gateway", {"1", "2Gi"}, {"1", "2Gi"}, {.cpu = 140, .memory_mi = 480, .wave = 0.4}}},
       .fargate_size = "1vCPU 3GB"},
      {.ns = "partners", .name = "webhooks", .replicas = 2, .pool = "fargate",
       .containers = {{"webhooks", {"250m", "2Gi"}, {"250m", "2Gi"}, {.cpu = 22, .memory_mi = 150, .wave = 0.3}}},
       .fargate_size = "0.5vCPU 3GB"},
  };
}
// clang-format on

}  // namespace snug::demo
