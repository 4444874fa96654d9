#include "kube/pod_spec.h"

namespace snug {
namespace {

Container read_container(const Doc& doc, Role role) {
  const Doc& block = doc["resources"];
  Container container{.name = doc["name"].text(),
                      .role = role,
                      .resources = read_resources(block),
                      .other_requests = read_other_resources(block["requests"]),
                      .jvm = read_jvm_heap(doc)};
  container.image = doc["image"].text();
  container.other_requests.merge(read_other_resources(block["limits"]));
  return container;
}

void read_limit_readers(const Doc& doc, PodSpec& spec) {
  for (const Doc& variable : doc["env"]) {
    const Doc& field = variable.at_path("valueFrom.resourceFieldRef");
    if (field.is_null()) continue;
    const std::string& named = field["containerName"].text();
    for (Container& container : spec.containers) {
      if (container.name != (named.empty() ? doc["name"].text() : named)) continue;
      for (const Resource which : kResources) {
        if (field["resource"].text() == "limits." + std::string(key_of(which))) {
          container.limit_readers[which].push_back(variable["name"].text());
        }
      }
    }
  }
}

}  // namespace

std::string_view name_of(Role role) {
  return role == Role::kApp ? "app" : role == Role::kInit ? "init" : "sidecar";
}

const Container* PodSpec::find(std::string_view name) const {
  for (const Container& container : containers) {
    if (container.name == name) return &container;
  }
  return nullptr;
}

Resources read_resources(const Doc& block) {
  return {read_amounts(block["requests"]), read_amounts(block["limits"])};
}

PodSpec read_pod_spec(const Doc& spec) {
  PodSpec made{.pod_level = read_resources(spec["resources"]),
               .overhead = read_amounts(spec["overhead"]),
               .placement = read_placement(spec)};
  for (const Doc& doc : spec["initContainers"]) {
    const bool keeps_running = doc["restartPolicy"].text() == "Always";
    made.containers.push_back(read_container(doc, keeps_running ? Role::kSidecar : Role::kInit));
  }
  for (const Doc& doc : spec["containers"]) {
    made.containers.push_back(read_container(doc, Role::kApp));
  }
  for (const std::string_view list : {"initContainers", "containers"}) {
    for (const Doc& doc : spec[list]) read_limit_readers(doc, made);
  }
  return made;
}

}  // namespace snug
