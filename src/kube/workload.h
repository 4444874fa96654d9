#pragma once

#include <compare>
#include <string>
#include <vector>

#include "kube/hold.h"
#include "kube/inventory.h"
#include "kube/ownership.h"
#include "kube/pod_math.h"

namespace snug {

struct WorkloadKey {
  std::string ns;
  std::string name;
  std::string kind;

  std::string text() const { return ns + "/" + name; }
  auto operator<=>(const WorkloadKey&) const = default;
};

inline WorkloadKey key_of(const Meta& meta) { return {meta.ns, meta.name, meta.kind}; }
inline WorkloadKey key_of(const Meta& from, const Reference& to) {
  return {from.ns, to.name, to.kind};
}

struct WorkloadContainer {
  Container container;    // As the pod really gets it.
  bool injected = false;  // It is in the pods but not in their template.
  int replicas = 0;
};

// The pods that are sized together, and the object at the top of their chain of owners. It points
// into the Inventory that it was made from.
struct Workload {
  WorkloadKey key;
  const Meta* meta = nullptr;  // The top object's, or else that of the highest one that was read.
  const Controller* controller = nullptr;  // The object that holds `pod_template`.
  const PodTemplate* pod_template = nullptr;
  std::vector<const Controller*> children;  // Its ReplicaSets or Jobs, retired ones too.
  std::vector<const Pod*> pods;             // Newest first, finished ones too.
  PodSpec spec;  // The newest active pod's, or what the template would become.
  // Those of `spec`, and any that only other pods have: an operator's pods can differ.
  std::vector<WorkloadContainer> containers;
  int replicas = 0;
  bool is_batch = false;  // Its pods run to completion.
  std::vector<std::string> pools;
  Owner owner;
  std::string served_by;  // The name of Flagger's primary, which has the same kind.

  // From its namespace.
  std::vector<const Hpa*> hpas;
  std::vector<const Vpa*> vpas;
  std::vector<const LimitRange*> limit_ranges;
  std::vector<const Quota*> quotas;

  // What the objects alone show, or fail to show, that makes a cut unsafe.
  std::vector<Hold> holds;
};

// The kind of the mirror pods that kubelets start from files, which are grouped across nodes.
constexpr std::string_view kStaticPod = "StaticPod";

// Kinds that are a step on the way to a workload when they have an owner themselves.
bool is_intermediate(std::string_view kind);

// Sorted by key. Files can define a key more than once, and each definition is a workload.
std::vector<Workload> find_workloads(const Inventory& inventory);

// Its template's, or else its pods'.
const PodSpec& written_spec(const Workload& workload);

// A pod that the server stored has been through admission; one in a manifest has not.
inline LimitRanges ranges_ahead_of(const Pod& pod, const Workload& workload) {
  return pod.meta.is_stored() ? LimitRanges{} : workload.limit_ranges;
}

// One of the workload's pods as the scheduler sees it.
inline PodSpec admitted_spec(const Pod& pod, const Workload& workload) {
  return admitted(*pod.spec, ranges_ahead_of(pod, workload));
}

// Keeps the requests of a placeholder, which runs nothing and only holds room.
void hold_placeholder(const Inventory& inventory, Workload& workload);

}  // namespace snug
