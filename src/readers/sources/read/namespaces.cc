#include <algorithm>
#include <iterator>
#include <memory>

#include "base/os/paths.h"
#include "kube/neighbours.h"
#include "kube/runtimes/launch.h"
#include "sources/read/parsed_input.h"

namespace snug {
namespace {

// The namespaces of the workloads that it goes with. Empty if it stays where it is. `target` is the
// name of the one workload that it is about.
std::set<std::string> namespaces_near(const Meta& object, const std::string& target,
                                      const std::vector<const Meta*>& workloads) {
  const bool is_aimed = !target.empty() && !has_variable(target);
  std::set<std::string> found;
  std::size_t nearest = 0;
  bool is_beside = false;
  for (const Meta* workload : workloads) {
    const std::size_t near = nearness(object, *workload);
    if ((is_aimed && workload->name != target) || near < nearest) continue;
    if (near > nearest) found.clear();
    nearest = near;
    found.insert(workload->ns);
    is_beside = is_beside || folder_of(workload->bundle) == folder_of(object.bundle);
  }
  // One that lies apart from the workloads of many namespaces is not for all of them.
  return found.size() == 1 || is_aimed || is_beside ? found : std::set<std::string>();
}

template <typename Object, typename Finder>
void place(std::vector<Object>& objects, const Finder& namespaces_of) {
  std::vector<Object> copies;
  for (Object& one : objects) {
    std::set<std::string> namespaces = namespaces_of(one);
    if (namespaces.empty()) continue;
    // One text then serves several namespaces, so none of them may edit it.
    if (namespaces.size() > 1) one.meta.origin = {};
    one.meta.ns = namespaces.extract(namespaces.begin()).value();
    for (const std::string& ns : namespaces) copies.emplace_back(one).meta.ns = ns;
  }
  std::ranges::move(copies, std::back_inserter(objects));
}

}  // namespace

void place_with_workloads(Inventory& objects, const Inventory& workloads,
                          const std::set<WorkloadKey>& unplaced) {
  std::vector<const Meta*> all;
  for (const Controller& one : workloads.controllers) all.push_back(&one.meta);
  for (const Pod& one : workloads.pods) all.push_back(&one.meta);
  const auto homes_of = [&](const Meta& object, const std::string& target) {
    const bool is_open = unplaced.contains(key_of(object)) || has_variable(object.ns);
    return is_open ? namespaces_near(object, target, all) : std::set<std::string>();
  };
  const auto by_target = [&](const auto& one) { return homes_of(one.meta, one.target.name); };
  const auto by_place = [&](const auto& one) { return homes_of(one.meta, ""); };
  place(objects.hpas, by_target);
  place(objects.vpas, by_target);
  place(objects.limit_ranges, by_place);
  place(objects.quotas, by_place);
  place(objects.managers, [&](const ManagerObject& one) {
    return one.canary_of.empty() ? std::set<std::string>() : homes_of(one.meta, one.canary_of.name);
  });
  std::vector<std::shared_ptr<const ConfigMapSizes>> copies;
  for (const auto& map : objects.config_maps.read) {
    for (const std::string& ns : by_place(*map)) {
      if (ns == map->meta.ns) continue;
      const auto copy = std::make_shared<ConfigMapSizes>(*map);
      copy->meta.ns = ns;
      copies.push_back(copy);
    }
  }
  std::ranges::move(copies, std::back_inserter(objects.config_maps.read));
}

}  // namespace snug
