#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kube/jvm.h"
#include "kube/placement.h"
#include "kube/resources.h"

namespace snug {

// A sidecar is an init container that keeps running. An injected proxy among the ordinary
// containers is an app container.
enum class Role : std::uint8_t { kApp, kInit, kSidecar };
std::string_view name_of(Role role);

struct Container {
  std::string name;
  Role role = Role::kApp;
  Resources resources;
  OtherResources other_requests;
  JvmHeap jvm;
  // The variables that a `resourceFieldRef` fills from its limits, such as GOMAXPROCS.
  PerResource<std::vector<std::string>> limit_readers;
  std::string image;

  bool operator==(const Container&) const = default;
};

struct PodSpec {
  std::vector<Container> containers;  // Init containers and sidecars first, in their order.
  Resources pod_level;
  Amounts overhead;
  Placement placement;

  const Container* find(std::string_view name) const;
  bool operator==(const PodSpec&) const = default;
};

Resources read_resources(const Doc& block);
PodSpec read_pod_spec(const Doc& spec);

}  // namespace snug
