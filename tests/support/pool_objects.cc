#include "support/pool_objects.h"

#include <fmt/format.h>

#include "base/yaml.h"
#include "support/pool_workloads.h"

namespace snug::testbed {
namespace {

constexpr const char* kClaimSpec =
    "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}";

Doc object(const std::string& yaml) { return parse_yaml(yaml, "a generated object"); }

Doc labels_of(const PoolWorkload& workload) { return Doc::map({{"app", workload.name}}); }

std::string claim_of(const PoolWorkload& workload, int replica) {
  return fmt::format("data-{}-{}", workload.name, replica);
}

// A tainted pool has a neighbour, whose workload must not be counted in it.
void add_neighbour(const Pool& pool, std::vector<Doc>& objects) {
  objects.push_back(
      object(fmt::format(R"(
apiVersion: v1
kind: Node
metadata:
  name: neighbour
  labels: {{{}: general, kubernetes.io/os: linux, node.kubernetes.io/instance-type: {}}}
status:
  allocatable: {{cpu: {}m, memory: {}Mi, pods: 30}}
  conditions: [{{type: Ready, status: "True"}}]
)",
                         pool.label, pool.today.instance, pool.today.allocatable.millicores,
                         pool.today.allocatable.mebibytes)));
  const Doc spec =
      object("containers: [{name: app, resources: {requests: {cpu: 1, memory: 1Gi}}}]");
  objects.push_back(
      controller_of({.name = "neighbour", .replicas = 2, .spec = spec}, "Deployment"));
}

}  // namespace

Doc node_of(const Pool& pool, const PoolMachine& machine, const std::string& name,
            const std::string& zone) {
  const Doc labels = Doc::map({{kHostLabel, name},
                               {kZoneLabel, zone},
                               {"topology.kubernetes.io/region", pool.region},
                               {"kubernetes.io/os", "linux"},
                               {"kubernetes.io/arch", machine.arch},
                               {"node.kubernetes.io/instance-type", machine.instance},
                               {pool.label, kPoolName}});
  Doc size = quantities(machine.allocatable);
  size.set("pods", machine.pod_limit);
  if (machine.allocatable.gpus > 0) size.set(kGpu, machine.allocatable.gpus);
  Doc taints = Doc::list();
  if (pool.tainted) {
    taints.push(Doc::map({{"key", "dedicated"}, {"value", kPoolName}, {"effect", "NoSchedule"}}));
  }
  const Doc ready = Doc::map({{"type", "Ready"}, {"status", "True"}});
  return Doc::map({{"apiVersion", "v1"},
                   {"kind", "Node"},
                   {"metadata", Doc::map({{"name", name}, {"labels", labels}})},
                   {"spec", Doc::map({{"taints", taints}})},
                   {"status", Doc::map({{"capacity", size},
                                        {"allocatable", size},
                                        {"conditions", Doc::list({ready})}})}});
}

Doc controller_of(const PoolWorkload& workload, const std::string& kind) {
  const Doc labels = labels_of(workload);
  Doc spec = Doc::map({{"selector", Doc::map({{"matchLabels", labels}})},
                       {"template", Doc::map({{"metadata", Doc::map({{"labels", labels}})},
                                              {"spec", workload.spec}})}});
  if (kind != "DaemonSet") spec.set("replicas", workload.replicas);
  if (kind == "StatefulSet") {
    spec.set("volumeClaimTemplates",
             object(fmt::format("- {{metadata: {{name: data}}, spec: {{{}}}}}", kClaimSpec)));
  }
  return Doc::map({{"apiVersion", "apps/v1"},
                   {"kind", kind},
                   {"metadata", Doc::map({{"name", workload.name}})},
                   {"spec", spec}});
}

std::string owner_kind(const PoolWorkload& workload) {
  return workload.volume_zones.empty() ? "ReplicaSet" : "StatefulSet";
}

Doc pod_of(const PoolWorkload& workload, int replica) {
  Doc spec = workload.spec;
  if (!workload.volume_zones.empty()) {
    const Doc claim = Doc::map({{"claimName", claim_of(workload, replica)}});
    spec.set("volumes",
             Doc::list({Doc::map({{"name", "data"}, {"persistentVolumeClaim", claim}})}));
  }
  // The scheduler spreads the pods of one owner even when they ask for nothing.
  const Doc owner = Doc::map({{"apiVersion", "apps/v1"},
                              {"kind", owner_kind(workload)},
                              {"name", workload.name},
                              {"uid", workload.name},
                              {"controller", true}});
  return Doc::map({{"apiVersion", "v1"},
                   {"kind", "Pod"},
                   {"metadata", Doc::map({{"name", fmt::format("{}-{}", workload.name, replica)},
                                          {"labels", labels_of(workload)},
                                          {"ownerReferences", Doc::list({owner})}})},
                   {"spec", spec}});
}

std::vector<Doc> supporting_objects(const Pool& pool) {
  std::vector<Doc> objects = {
      Doc::map({{"apiVersion", "node.k8s.io/v1"},
                {"kind", "RuntimeClass"},
                {"metadata", Doc::map({{"name", kSandbox}})},
                {"handler", "kata"},
                {"overhead", Doc::map({{"podFixed", quantities(kSandboxOverhead)}})}})};
  for (const PoolWorkload& workload : pool.workloads) {
    for (int replica = 0; replica < std::ssize(workload.volume_zones); ++replica) {
      const std::string claim = claim_of(workload, replica);
      const std::string& zone = workload.volume_zones[replica];
      parse_yaml_documents(fmt::format(R"(
apiVersion: v1
kind: PersistentVolume
metadata: {{name: {0}-{1}}}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {{storage: 1Gi}}
  csi: {{driver: disk.example.com, volumeHandle: {0}}}
  claimRef: {{namespace: default, name: {0}}}
  nodeAffinity:
    required: {{nodeSelectorTerms: [{{matchExpressions: [{{key: {2}, operator: In, values: [{1}]}}]}}]}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{name: {0}, annotations: {{pv.kubernetes.io/bind-completed: "yes"}}}}
spec: {{volumeName: {0}-{1}, {3}}}
)",
                                       claim, zone, kZoneLabel, kClaimSpec),
                           "a generated volume",
                           [&](Doc doc) { objects.push_back(std::move(doc)); });
    }
  }
  return objects;
}

std::string manifests_of(const Pool& pool) {
  std::vector<Doc> objects = supporting_objects(pool);
  for (const std::string& zone : pool.zones) {
    objects.push_back(node_of(pool, pool.today, "today-" + zone, zone));
  }
  if (pool.tainted) add_neighbour(pool, objects);
  for (const PoolWorkload& set : pool.daemon_sets) {
    objects.push_back(controller_of(set, "DaemonSet"));
  }
  for (const PoolWorkload& workload : pool.workloads) {
    const bool has_volumes = !workload.volume_zones.empty();
    objects.push_back(controller_of(workload, has_volumes ? "StatefulSet" : "Deployment"));
    // Only a Pod names its claims.
    for (int replica = 0; has_volumes && replica < workload.replicas; ++replica) {
      objects.push_back(pod_of(workload, replica));
    }
  }
  std::string text;
  for (const Doc& each : objects) text += "---\n" + to_yaml(each);
  return text;
}

}  // namespace snug::testbed
