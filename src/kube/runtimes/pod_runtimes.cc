#include "kube/runtimes/pod_runtimes.h"

#include <algorithm>
#include <map>
#include <set>

#include "kube/neighbours.h"
#include "kube/runtimes/launch.h"

namespace snug {
namespace {

bool is_pending(const PodSpec& spec) {
  return std::ranges::any_of(spec.containers,
                             [](const Container& one) { return one.runtime.pending != nullptr; });
}

std::pair<bool, Bytes> room_of(const Container& container) {
  return {container.role != Role::kInit, container.resources.limits.memory.value_or(kMaxAmount)};
}

bool has_like(const Container& container, const MemorySetting& setting) {
  return std::ranges::any_of(container.runtime.settings, [&](const MemorySetting& one) {
    return one.runtime == setting.runtime && one.name == setting.name && one.bytes == setting.bytes;
  });
}

using ConfigMapIndex = std::map<NamespacedName, std::vector<const ConfigMapSizes*>>;

// Null too if two are as near and differ, as those of two environments can.
const ConfigMapSizes* nearest_map(const ConfigMapIndex& index, const Meta& user,
                                  const std::string& name) {
  const auto named = index.find({user.ns, name});
  if (named == index.end()) return nullptr;
  const auto near = neighbours_of(user, {}, named->second);
  const bool agree = std::ranges::all_of(
      near, [&](const ConfigMapSizes* one) { return one->by_key == near.front()->by_key; });
  return agree ? near.front() : nullptr;
}

void resolve_pod(const ConfigMapIndex& index, const Meta& user, PodSpec& spec) {
  const auto find = [&](const std::string& name) { return nearest_map(index, user, name); };
  for (Container& container : spec.containers) {
    if (const auto launch = container.runtime.pending) container.runtime = memory_of(*launch, find);
  }
  assign_shared_settings(spec);
}

}  // namespace

RuntimeMemory read_runtime(const Doc& container, const Doc& pod_volumes) {
  Launch launch = read_launch(container, pod_volumes);
  bool needs_config_map = false;
  RuntimeMemory memory = memory_of(launch, [&](const std::string& /*name*/) {
    needs_config_map = true;
    return nullptr;
  });
  if (needs_config_map) memory.pending = std::make_shared<const Launch>(std::move(launch));
  return memory;
}

void assign_shared_settings(PodSpec& spec) {
  for (Container& own : spec.containers) {
    for (MemorySetting& setting : own.runtime.settings) {
      if (!setting.shared && own.role != Role::kInit) continue;
      setting.assumed =
          setting.assumed || std::ranges::any_of(spec.containers, [&](const Container& other) {
            return room_of(other) > room_of(own) && has_like(other, setting);
          });
    }
  }
}

void learn_from_pods(Container& own, const std::vector<const Pod*>& pods) {
  RuntimeMemory& memory = own.runtime;
  if (memory.unknown.empty()) return;
  for (const Pod* pod : pods) {
    const Container* running = pod->spec->find(own.name);
    if (running == nullptr) continue;
    for (MemorySetting setting : running->runtime.settings) {
      if (!setting.shared || has_like(own, setting)) continue;
      setting.assumed = true;
      memory.settings.push_back(std::move(setting));
      memory.start_is_unknown = memory.start_is_unknown && running->runtime.start_is_unknown;
    }
  }
}

std::vector<NamespacedName> wanted_config_maps(const Inventory& inventory) {
  std::set<NamespacedName> seen;
  std::vector<NamespacedName> wanted;
  for (const bool is_known : {true, false}) {
    const auto add = [&](const Meta& user, const PodSpec& spec) {
      for (const Container& container : spec.containers) {
        const RuntimeMemory& memory = container.runtime;
        if (!memory.pending || memory.settings.empty() == is_known) continue;
        memory_of(*memory.pending, [&](const std::string& name) {
          if (seen.emplace(user.ns, name).second) wanted.emplace_back(user.ns, name);
          return nullptr;
        });
      }
    };
    for (const Controller& one : inventory.controllers) {
      if (one.pod_template && one.meta.kind != "ReplicaSet" && one.meta.owner.kind != "CronJob")
        add(one.meta, one.pod_template->spec);
    }
    const PodSpec* previous = nullptr;
    for (const Pod& pod : inventory.pods) {
      if (pod.is_active() && std::exchange(previous, pod.spec.get()) != pod.spec.get()) {
        add(pod.meta, *pod.spec);
      }
    }
  }
  return wanted;
}

void resolve_runtimes(Inventory& inventory) {
  const ConfigMaps maps = std::exchange(inventory.config_maps, {});
  ConfigMapIndex index;
  for (const auto& map : maps.read) index[{map->meta.ns, map->meta.name}].push_back(map.get());
  for (std::size_t at = 0; at < inventory.controllers.size(); ++at) {
    const auto& pod_template = inventory.controllers[at].pod_template;
    if (!pod_template || !is_pending(pod_template->spec)) continue;
    Controller& controller = inventory.controllers.edit(at);
    resolve_pod(index, controller.meta, controller.pod_template->spec);
  }
  // Replicas go on sharing one spec.
  std::map<std::pair<std::string, std::shared_ptr<const PodSpec>>, std::shared_ptr<const PodSpec>>
      resolved;
  for (std::size_t at = 0; at < inventory.pods.size(); ++at) {
    if (!is_pending(*inventory.pods[at].spec)) continue;
    Pod& pod = inventory.pods.edit(at);
    auto& spec = resolved[{pod.meta.ns, pod.spec}];
    if (!spec) {
      PodSpec copy = *pod.spec;
      resolve_pod(index, pod.meta, copy);
      spec = std::make_shared<const PodSpec>(std::move(copy));
    }
    pod.spec = spec;
  }
}

}  // namespace snug
