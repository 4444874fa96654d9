#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kube/eviction.h"
#include "kube/meta.h"
#include "kube/pod_spec.h"

namespace snug {

// Kept only for containers that have restarted or been killed.
struct ContainerTrouble {
  std::string container;
  int restarts = 0;
  // When its last run ended, if it was killed for lack of memory; 0 if the status has no time.
  std::optional<Timestamp> oom_killed_at;
  // The same for the run before, while the container is down and the status shows both.
  std::optional<Timestamp> earlier_oom_killed_at;
  bool only_child_killed = false;  // The last OOM-killed run exited 0, so its first process lived.
  bool backing_off = false;        // CrashLoopBackOff.
  // Of the last run that ended; 0 if unknown.
  Timestamp last_start = 0;
  Timestamp last_end = 0;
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
  std::optional<Eviction> eviction;
  // When it was last resized in place: 0 for never, and nothing if its metadata does not say.
  std::optional<Timestamp> resized_at;

  bool is_active() const { return !finished && !deleting; }
  // An empty one for a container that has had none.
  const ContainerTrouble& trouble_of(std::string_view container) const;
};

// Whether the container is in CrashLoopBackOff, or has restarted often and is still at it.
bool is_crash_looping(const Pod& pod, const ContainerTrouble& trouble, Timestamp now);

// Whether the pod says that a LimitRange's default gave the container this value.
bool filled_by_limit_range(const Pod& pod, const Container& container, ValueName value);

// Shares `previous`'s spec if it is the same.
Pod read_pod(Meta meta, const Doc& object, const Pod* previous, const ObjectContext& context = {});

}  // namespace snug
