#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kube/meta.h"
#include "kube/pod_spec.h"

namespace snug {

// Kept only for containers that have restarted or been killed.
struct ContainerTrouble {
  std::string container;
  int restarts = 0;
  // When its last run ended, if it was killed for lack of memory; 0 if the status has no time.
  std::optional<Timestamp> oom_killed_at;
};

struct Pod {
  Meta meta;
  std::shared_ptr<const PodSpec> spec;  // Replicas share one.
  std::string node;
  std::string name_prefix;  // Its `generateName`.
  bool finished = false;    // Succeeded or Failed: it reserves nothing.
  bool pending = false;
  bool deleting = false;
  std::vector<ContainerTrouble> troubles;
  std::vector<std::string> claims;  // Its PersistentVolumeClaims.

  bool is_active() const { return !finished && !deleting; }
};

// Shares `previous`'s spec if it is the same.
Pod read_pod(Meta meta, const Doc& object, const Pod* previous, const ObjectContext& context = {});

}  // namespace snug
