#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <cstdint>
#include "base/doc.h"
#include "kube/flaws.h"
#include "kube/placement.h"
#include "kube/resources.h"
#include "kube/runtimes/memory.h"

namespace snug {

// A placeholder pod runs nothing. It holds room, which it gives up when other pods need it.
enum class Idling : std::uint8_t { kNo, kPauses, kSleeps };

Idling read_idling(const Doc& container);

// A sidecar is an init container that keeps running. An injected proxy among the ordinary
// containers is an app container.
enum class Role : std::uint8_t { kApp, kInit, kSidecar };
std::string_view name_of(Role role);

// Where a container and its values were written. A patch can put a value in another file, and an
// alias gives it the line of its anchor.
struct ContainerOrigins {
  Origin container;
  PerResource<Origin> requests;
  PerResource<Origin> limits;
};

struct Container {
  std::string name;
  Role role = Role::kApp;
  Resources resources;
  OtherResources other_requests;
  RuntimeMemory runtime;
  // What a `resourceFieldRef` fills from its numbers: "GOMAXPROCS", "the file /etc/podinfo/cpu".
  PerResource<std::vector<std::string>> limit_readers;
  PerResource<std::vector<std::string>> request_readers;
  std::string image;  // Only a DNS server's: others would put private names in a snapshot.
  std::shared_ptr<const ContainerOrigins> origins;  // Null for one from a cluster.
  std::vector<Flaw> flaws;
  std::uint32_t image_fingerprint = 0;  // Tells two images apart and names neither. 0 if unknown.
  Idling idling = Idling::kNo;

  Origin origin() const { return origins ? origins->container : Origin{}; }
  // The container's own, if the value is not written or its line is unknown.
  Origin origin_of(ValueName value) const;
  // Whether the value is unset only because what is written is not a quantity.
  bool is_invalid(ValueName value) const;
  bool has_invalid(Resource which) const {
    return is_invalid({which, false}) || is_invalid({which, true});
  }
  bool operator==(const Container&) const = default;
};

struct PodSpec {
  std::vector<Container> containers;  // Init containers and sidecars first, in their order.
  Resources pod_level;
  Amounts overhead;
  Placement placement;
  std::vector<Flaw> flaws;    // Those of no one container, on the template and the workload too.
  bool has_deadline = false;  // `activeDeadlineSeconds`
  bool has_negative_priority = false;  // Only a stored pod says so.

  const Container* find(std::string_view name) const;
  bool operator==(const PodSpec&) const = default;
};

Resources read_resources(const Doc& block);
PodSpec read_pod_spec(const Doc& spec, const ObjectContext& context = {});

}  // namespace snug
