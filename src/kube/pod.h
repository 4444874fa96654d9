#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/doc.h"
#include "base/time.h"
#include "kube/meta.h"
#include "kube/pod_spec.h"

namespace snug {

struct Inventory;
struct Workload;

// A kubelet ended a pod because its node ran short, or because it passed a limit on disk.
struct Eviction {
  std::string ns;
  std::string pod;
  Timestamp at = 0;      // 0 if unknown.
  std::string shortage;  // "memory", "disk" or "process IDs".

  bool is_for_memory() const { return shortage == "memory"; }
};

// Nothing for an Event about anything else, such as a drain.
std::optional<Eviction> read_eviction_event(const Doc& event, const std::string& ns);
std::optional<Eviction> read_eviction_status(const Doc& status, const std::string& ns,
                                             const std::string& pod);

// From its pods' status and from Events, each once, in order of time.
std::vector<Eviction> evictions_of(const Workload& workload, const Inventory& inventory);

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
  std::vector<Eviction> eviction;   // One or none. An optional would take room in every pod.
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

// Shares `previous`'s spec and labels if they are the same.
Pod read_pod(Meta meta, const Doc& object, const Pod* previous, const ObjectContext& context = {});

}  // namespace snug
