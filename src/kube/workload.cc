#include "kube/workload.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "kube/limit_range_index.h"
#include "kube/neighbours.h"
#include "kube/resize_record.h"
#include "kube/runtimes/pod_runtimes.h"
#include "kube/workload_autoscalers.h"

namespace snug {
namespace {

template <typename Object>
auto by_namespace(const std::vector<Object>& objects) {
  std::map<std::string_view, std::vector<const Object*>> groups;
  for (const Object& object : objects) groups[object.meta.ns].push_back(&object);
  return groups;
}

bool runs_to_completion(std::string_view kind) {
  return is_one_of(kind, {"Job", "CronJob", "ScaledJob", "BroadcastJob", "AdvancedCronJob"});
}

std::string without_suffix(const std::string& name, const std::string& suffix) {
  const bool fits = !suffix.empty() && name.ends_with("-" + suffix);
  return fits ? name.substr(0, name.size() - suffix.size() - 1) : name;
}

template <typename Autoscaler>
auto by_target(const std::vector<Autoscaler>& all) {
  std::map<WorkloadKey, std::vector<const Autoscaler*>> groups;
  for (const Autoscaler& one : all) groups[key_of(one.meta, one.target)].push_back(&one);
  return groups;
}

// One definition of a key. A cluster has only the first.
struct Slot {
  WorkloadKey key;
  std::size_t copy = 0;

  auto operator<=>(const Slot&) const = default;
};

class Finder {
 public:
  explicit Finder(const Inventory& inventory) : inventory_(inventory), owners_(inventory) {
    for (const Controller& controller : inventory.controllers) {
      controllers_[define(controller.meta)] = &controller;
    }
    for (const Node& node : inventory.nodes) pools_[node.meta.name] = node.pool();
  }

  std::vector<Workload> find() {
    for (const auto& [slot, controller] : controllers_) add_controller(slot, *controller);
    for (const Pod& pod : inventory_.pods) {
      at(pod.meta.owner.empty() ? define(pod.meta) : top_of(pod)).pods.push_back(&pod);
    }
    hand_over_templates();

    auto hpas = by_target(inventory_.hpas);
    auto vpas = by_target(inventory_.vpas);
    const LimitRangeIndex limit_ranges(inventory_.limit_ranges);
    auto quotas = by_namespace(inventory_.quotas);
    std::vector<Workload> found;
    found.reserve(workloads_.size());
    for (auto& [slot, workload] : workloads_) {
      if (workload.pod_template == nullptr && workload.pods.empty()) continue;
      const Controller* top = controller_at(slot);
      sort_pods(workload.pods);
      const Controller* highest = top != nullptr ? top : workload.controller;
      const Meta& meta = highest != nullptr ? highest->meta : workload.pods.front()->meta;
      const std::vector<const Meta*>& rivals = definitions_[slot.key];
      workload.meta = &meta;
      workload.hpas = neighbours_of(meta, rivals, hpas[slot.key]);
      workload.vpas = neighbours_of(meta, rivals, vpas[slot.key]);
      workload.limit_ranges = limit_ranges.ranges_for(slot.key.ns, meta, rivals);
      workload.quotas = neighbours_of(meta, rivals, quotas[slot.key.ns]);
      complete(workload, top);
      found.push_back(std::move(workload));
    }
    join_canaries(inventory_, found);
    join_autoscalers(inventory_, found);
    return found;
  }

 private:
  Slot define(const Meta& meta) {
    std::vector<const Meta*>& definitions = definitions_[key_of(meta)];
    definitions.push_back(&meta);
    return {key_of(meta), definitions.size() - 1};
  }

  // The definition that is nearest to the object that refers to it.
  Slot slot_of(const Meta& from, const Reference& to) const {
    Slot slot{key_of(from, to)};
    const auto found = definitions_.find(slot.key);
    if (found == definitions_.end()) return slot;
    const auto nearest = std::ranges::max_element(
        found->second, {}, [&](const Meta* definition) { return nearness(from, *definition); });
    slot.copy = nearest - found->second.begin();
    return slot;
  }

  const Controller* controller_at(const Slot& slot) const {
    const auto found = controllers_.find(slot);
    return found == controllers_.end() ? nullptr : found->second;
  }

  Workload& at(const Slot& slot) {
    return workloads_.try_emplace(slot, Workload{.key = slot.key}).first->second;
  }

  Slot top_of(const Slot& slot) const {
    const Controller* controller = controller_at(slot);
    if (controller == nullptr || !is_intermediate(slot.key.kind)) return slot;
    const Meta& meta = controller->meta;
    return meta.owner.empty() ? slot : slot_of(meta, meta.owner);
  }

  // For a pod that has an owner.
  Slot top_of(const Pod& pod) const {
    const Meta& meta = pod.meta;
    if (meta.owner.kind == "Node") {
      return {{meta.ns, without_suffix(meta.name, meta.owner.name), std::string(kStaticPod)}};
    }
    Slot owner = slot_of(meta, meta.owner);
    if (owner.key.kind != "ReplicaSet" || controller_at(owner) != nullptr) return top_of(owner);
    // The ReplicaSet was not read, but its name is its owner's and then the pod's hash.
    for (const auto& [label, kind] : {std::pair{"pod-template-hash", "Deployment"},
                                      std::pair{"rollouts-pod-template-hash", "Rollout"}}) {
      std::string name = without_suffix(owner.key.name, meta.labels[label]);
      if (name != owner.key.name) return slot_of(meta, {kind, std::move(name)});
    }
    return owner;
  }

  void add_controller(const Slot& slot, const Controller& controller) {
    const Slot top = top_of(slot);
    Workload& workload = at(top);
    workload.is_batch = workload.is_batch || runs_to_completion(slot.key.kind);
    if (top != slot) workload.children.push_back(&controller);
    if (!controller.pod_template || (top != slot && controller.replicas == 0)) return;
    // The top object's own template outranks those of its children, and a newer child an older.
    const Controller* rival = workload.controller;
    if (rival == nullptr || top == slot ||
        (key_of(rival->meta) != top.key && rival->meta.created < controller.meta.created)) {
      workload.controller = &controller;
      workload.pod_template = &*controller.pod_template;
    }
  }

  // A Deployment that only lends its template to a Rollout is no workload of its own.
  void hand_over_templates() {
    for (const auto& [slot, controller] : controllers_) {
      if (controller->template_from.empty()) continue;
      const Slot lender_slot = slot_of(controller->meta, controller->template_from);
      const Controller* lender = controller_at(lender_slot);
      if (lender == nullptr || lender == controller || !lender->pod_template) continue;
      at(slot).controller = lender;
      at(slot).pod_template = &*lender->pod_template;
      if (at(lender_slot).pods.empty()) workloads_.erase(lender_slot);
    }
  }

  // Newest first, and each once, though two dumps may hold it.
  static void sort_pods(std::vector<const Pod*>& pods) {
    std::ranges::stable_sort(pods, [](const Pod* a, const Pod* b) {
      return std::tie(b->meta.created, a->meta.name) < std::tie(a->meta.created, b->meta.name);
    });
    const auto is_same = [](const Pod* a, const Pod* b) {
      return a->meta.name == b->meta.name && a->meta.bundle != b->meta.bundle;
    };
    pods.erase(std::unique(pods.begin(), pods.end(), is_same), pods.end());
  }

  void complete(Workload& workload, const Controller* top) const {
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

    workload.owner = owners_.trace(*workload.meta);
    if (!workload.vpas.empty()) mind_vpa(workload.owner, workload.vpas.front()->meta);
    workload.replicas = count_replicas(workload, top, static_cast<int>(active.size()));
    collect_containers(workload, active);
    for (WorkloadContainer& own : workload.containers) {
      learn_from_pods(own.container, workload.pods);
    }
    hold_placeholder(inventory_, workload);
  }

  static int count_replicas(const Workload& workload, const Controller* top, int active) {
    const bool follows_pods = top == nullptr || top->meta.kind == "DaemonSet" || !top->replicas;
    if (follows_pods && active > 0) return active;
    if (top != nullptr) return top->replicas.value_or(1);
    if (workload.controller != nullptr) return workload.controller->replicas.value_or(1);
    return 0;
  }

  // The newest, unless it was resized in place and most pods still have the template's numbers.
  static const Pod* typical_pod(const PodTemplate* written, const std::vector<const Pod*>& active) {
    const auto is_as_written = [written](const Pod* pod) {
      return std::ranges::all_of(written->spec.containers, [pod](const Container& wanted) {
        const Container* own = pod->spec->find(wanted.name);
        return own != nullptr && std::ranges::all_of(kValueNames, [&](ValueName value) {
                 return !wanted.resources[value] ||
                        wanted.resources[value] == own->resources[value];
               });
      });
    };
    if (written == nullptr || is_as_written(active.front()) ||
        2 * std::ranges::count_if(active, is_as_written) <= std::ssize(active)) {
      return active.front();
    }
    return *std::ranges::find_if(active, is_as_written);
  }

  // snug's own resize ends with the pod, so it is not what the workload has.
  static PodSpec as_deployed(const Pod& pod, PodSpec spec) {
    const auto record = resize_record_of(pod.meta);
    if (!record) return spec;
    for (Container& one : spec.containers) {
      one.resources = original_sizes(*record, {{one.name, one.resources}}).at(one.name);
    }
    return spec;
  }

  static void collect_containers(Workload& workload, const std::vector<const Pod*>& active) {
    const PodTemplate* written = workload.pod_template;
    const Pod* model = !active.empty()      ? typical_pod(written, active)
                       : written == nullptr ? workload.pods.front()
                                            : nullptr;
    workload.spec = model != nullptr ? as_deployed(*model, admitted_spec(*model, workload))
                                     : admitted(written->spec, workload.limit_ranges);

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
  OwnerTracer owners_;
  std::map<WorkloadKey, std::vector<const Meta*>> definitions_;
  std::map<Slot, const Controller*> controllers_;
  std::map<std::string_view, std::string> pools_;
  std::map<Slot, Workload> workloads_;
};

}  // namespace

bool is_intermediate(std::string_view kind) {
  return is_one_of(kind, {"ReplicaSet", "Job", "ReplicationController"});
}

std::vector<Workload> find_workloads(const Inventory& inventory) {
  return Finder(inventory).find();
}

const PodSpec& written_spec(const Workload& workload) {
  return workload.pod_template != nullptr ? workload.pod_template->spec : workload.spec;
}

}  // namespace snug
