#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <optional>

#include "base/os/paths.h"
#include "base/text.h"
#include "kube/runtimes/launch.h"
#include "sources/read/parsed_input.h"

namespace snug {
namespace {

// Some workloads, by each folder that their bundles lie in.
class NamespacesByFolder {
 public:
  void add(const Meta& workload) {
    in_bundle_[workload.bundle].insert(workload.ns);
    const std::string path = workload.bundle + "/";
    for (std::size_t end = 0; end != std::string::npos; end = path.find('/', end + 1)) {
      under_[path.substr(0, end)].insert(workload.ns);
    }
  }

  // Of those with the highest `nearness`.
  const std::set<std::string>& nearest_to(const Meta& object) const {
    const auto own = in_bundle_.find(object.bundle);
    if (own != in_bundle_.end()) return own->second;
    std::string folder = object.bundle;
    while (!under_.contains(folder)) folder.resize(contains(folder, "/") ? folder.rfind('/') : 0);
    return under_.at(folder);
  }

 private:
  std::map<std::string, std::set<std::string>> in_bundle_;
  std::map<std::string, std::set<std::string>> under_{{"", {}}};
};

class WorkloadPlaces {
 public:
  explicit WorkloadPlaces(const Inventory& workloads) {
    for (const Controller& one : workloads.controllers) add(one.meta);
    for (const Pod& one : workloads.pods) add(one.meta);
  }

  // The namespaces of the workloads that it goes with. Empty if it stays where it is. `target` is
  // the name of the one workload that it is about.
  std::set<std::string> namespaces_near(const Meta& object, const std::string& target) const {
    if (!target.empty() && !has_variable(target)) {
      const auto named = by_name_.find(target);
      return named == by_name_.end() ? std::set<std::string>() : named->second.nearest_to(object);
    }
    const std::set<std::string>& found = all_.nearest_to(object);
    // One that lies apart from the workloads of many namespaces is not for all of them.
    const bool is_theirs = found.size() == 1 || folders_.contains(folder_of(object.bundle));
    return is_theirs ? found : std::set<std::string>();
  }

 private:
  void add(const Meta& workload) {
    all_.add(workload);
    by_name_[workload.name].add(workload);
    folders_.insert(folder_of(workload.bundle));
  }

  NamespacesByFolder all_;
  std::map<std::string, NamespacesByFolder> by_name_;
  std::set<std::string> folders_;  // Those that hold a workload's bundle.
};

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
  std::optional<WorkloadPlaces> places;
  const auto homes_of = [&](const Meta& object, const std::string& target) {
    if (!unplaced.contains(key_of(object)) && !has_variable(object.ns))
      return std::set<std::string>();
    if (!places) places.emplace(workloads);
    return places->namespaces_near(object, target);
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
