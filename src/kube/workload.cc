#include "kube/workload.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "kube/pod_math.h"

namespace snug {
namespace {

template <typename Object>
using ByNamespace = std::map<std::string_view, std::vector<const Object*>>;

template <typename Object>
ByNamespace<Object> by_namespace(const std::vector<Object>& objects) {
  ByNamespace<Object> groups;
  for (const Object& object : objects) groups[object.meta.ns].push_back(&object);
  return groups;
}

WorkloadKey key_of(const Meta& meta) { return {meta.ns, meta.name, meta.kind}; }

WorkloadKey key_of(const Meta& from, const Reference& to) { return {from.ns, to.name, to.kind}; }

std::string without_suffix(const std::string& name, const std::string& suffix) {
  const bool fits = !suffix.empty() && name.ends_with("-" + suffix);
  return fits ? name.substr(0, name.size() - suffix.size() - 1) : name;
}

class Finder {
 public:
  explicit Finder(const Inventory& inventory) : inventory_(inventory) {
    for (const Controller& controller : inventory.controllers) {
      controllers_[key_of(controller.meta)] = &controller;
    }
    for (const Node& node : inventory.nodes) pools_[node.meta.name] = node.pool();
  }

  std::vector<Workload> find() {
    for (const auto& [key, controller] : controllers_) add_controller(key, *controller);
    for (const Pod& pod : inventory_.pods) at(top_of(pod)).pods.push_back(&pod);
    hand_over_templates();
    attach(inventory_.hpas, &Workload::hpas);
    attach(inventory_.vpas, &Workload::vpas);

    auto limit_ranges = by_namespace(inventory_.limit_ranges);
    auto quotas = by_namespace(inventory_.quotas);
    std::vector<Workload> found;
    found.reserve(workloads_.size());
    for (auto& [key, workload] : workloads_) {
      if (workload.pod_template == nullptr && workload.pods.empty()) continue;
      workload.limit_ranges = limit_ranges[key.ns];
      workload.quotas = quotas[key.ns];
      complete(workload);
      found.push_back(std::move(workload));
    }
    return found;
  }

 private:
  const Controller* controller_at(const WorkloadKey& key) const {
    const auto found = controllers_.find(key);
    return found == controllers_.end() ? nullptr : found->second;
  }

  Workload& at(const WorkloadKey& key) {
    return workloads_.try_emplace(key, Workload{.key = key}).first->second;
  }

  WorkloadKey top_of(const WorkloadKey& key) const {
    const Controller* controller = controller_at(key);
    if (controller == nullptr || !is_intermediate(key.kind)) return key;
    const Meta& meta = controller->meta;
    return meta.owner.empty() ? key : key_of(meta, meta.owner);
  }

  WorkloadKey top_of(const Pod& pod) const {
    const Meta& meta = pod.meta;
    if (meta.owner.empty()) return key_of(meta);
    if (meta.owner.kind == "Node") {
      return {meta.ns, without_suffix(meta.name, meta.owner.name), std::string(kStaticPod)};
    }
    WorkloadKey owner = key_of(meta, meta.owner);
    if (owner.kind != "ReplicaSet" || controller_at(owner) != nullptr) return top_of(owner);
    // The ReplicaSet was not read, but its name is its owner's and then the pod's hash.
    for (const auto& [label, kind] : {std::pair{"pod-template-hash", "Deployment"},
                                      std::pair{"rollouts-pod-template-hash", "Rollout"}}) {
      std::string name = without_suffix(owner.name, meta.labels[label]);
      if (name != owner.name) return {meta.ns, std::move(name), kind};
    }
    return owner;
  }

  void add_controller(const WorkloadKey& key, const Controller& controller) {
    const WorkloadKey top = top_of(key);
    Workload& workload = at(top);
    workload.is_batch = workload.is_batch || is_one_of(key.kind, {"Job", "CronJob"});
    if (top != key) workload.children.push_back(&controller);
    if (!controller.pod_template || (top != key && controller.replicas == 0)) return;
    // The top object's own template outranks those of its children, and a newer child an older.
    const Controller* rival = workload.controller;
    if (rival == nullptr || top == key ||
        (key_of(rival->meta) != top && rival->meta.created < controller.meta.created)) {
      workload.controller = &controller;
      workload.pod_template = &*controller.pod_template;
    }
  }

  // A Deployment that only lends its template to a Rollout is no workload of its own.
  void hand_over_templates() {
    for (const auto& [key, controller] : controllers_) {
      const WorkloadKey lender_key = key_of(controller->meta, controller->template_from);
      const Controller* lender = controller_at(lender_key);
      if (lender == nullptr || lender == controller || !lender->pod_template) continue;
      at(key).controller = lender;
      at(key).pod_template = &*lender->pod_template;
      if (at(lender_key).pods.empty()) workloads_.erase(lender_key);
    }
  }

  template <typename Autoscaler>
  void attach(const std::vector<Autoscaler>& autoscalers,
              std::vector<const Autoscaler*> Workload::*list) {
    for (const Autoscaler& autoscaler : autoscalers) {
      const auto target = workloads_.find(key_of(autoscaler.meta, autoscaler.target));
      if (target != workloads_.end()) (target->second.*list).push_back(&autoscaler);
    }
  }

  void complete(Workload& workload) const {
    std::ranges::sort(workload.pods, [](const Pod* a, const Pod* b) {
      return std::tie(b->meta.created, a->meta.name) < std::tie(a->meta.created, b->meta.name);
    });
    std::vector<const Pod*> active;
    for (const Pod* pod : workload.pods) {
      if (pod->is_active()) active.push_back(pod);
      const auto pool = pools_.find(pod->node);
      if (pool != pools_.end() && (pod->is_active() || workload.is_batch) &&
          !has(workload.pools, pool->second)) {
        workload.pools.push_back(pool->second);
      }
    }
    std::ranges::sort(workload.pools);

    const Controller* top = controller_at(workload.key);
    const Controller* highest = top != nullptr ? top : workload.controller;
    workload.meta = highest != nullptr ? &highest->meta : &workload.pods.front()->meta;
    workload.owner = owner_of(*workload.meta);
    workload.replicas = count_replicas(workload, top, static_cast<int>(active.size()));
    collect_containers(workload, active);
  }

  static int count_replicas(const Workload& workload, const Controller* top, int active) {
    const bool follows_pods = top == nullptr || top->meta.kind == "DaemonSet" || !top->replicas;
    if (follows_pods && active > 0) return active;
    if (top != nullptr) return top->replicas.value_or(1);
    if (workload.controller != nullptr) return workload.controller->replicas.value_or(1);
    return 0;
  }

  static void collect_containers(Workload& workload, const std::vector<const Pod*>& active) {
    const PodTemplate* written = workload.pod_template;
    const Pod* model = !active.empty()      ? active.front()
                       : written == nullptr ? workload.pods.front()
                                            : nullptr;
    // A pod that the server stored has been through admission; one in a manifest has not.
    const bool stored = model != nullptr && model->meta.created != 0;
    workload.spec = admitted(model != nullptr ? *model->spec : written->spec,
                             stored ? LimitRanges{} : workload.limit_ranges);

    const auto add_new = [&](const PodSpec& spec, bool only_injected) {
      for (const Container& container : spec.containers) {
        const bool injected = written != nullptr && written->spec.find(container.name) == nullptr;
        const bool known = std::ranges::any_of(workload.containers, [&](const auto& other) {
          return other.container.name == container.name;
        });
        if (known || (only_injected && !injected)) continue;
        int replicas = workload.replicas;
        if (written == nullptr) {
          replicas = static_cast<int>(std::ranges::count_if(
              active, [&](const Pod* pod) { return pod->spec->find(container.name) != nullptr; }));
        }
        workload.containers.push_back({container, injected, replicas});
        Resources& resources = workload.containers.back().container.resources;
        resources = admitted(resources, {});
      }
    };
    add_new(workload.spec, false);
    for (const Pod* pod : active) add_new(*pod->spec, false);
    // Between a CronJob's runs, only a finished pod shows what gets injected.
    if (model == nullptr && !workload.pods.empty()) add_new(*workload.pods.front()->spec, true);
  }

  const Inventory& inventory_;
  std::map<WorkloadKey, const Controller*> controllers_;
  std::map<std::string_view, std::string> pools_;
  std::map<WorkloadKey, Workload> workloads_;
};

}  // namespace

bool is_intermediate(std::string_view kind) {
  return is_one_of(kind, {"ReplicaSet", "Job", "ReplicationController"});
}

std::vector<Workload> find_workloads(const Inventory& inventory) {
  return Finder(inventory).find();
}

}  // namespace snug
