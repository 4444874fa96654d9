#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "kube/kills.h"
#include "kube/pod.h"
#include "kube/workload.h"

namespace snug {
namespace {

struct Wording {
  std::string_view words;
  std::string_view shortage;
};

// The kubelet gives the cause only in words. Drains by other tools have the reason Evicted too.
constexpr Wording kWordings[] = {
    {"low on resource: memory", "memory"},
    {"low on resource: pids", "process IDs"},
    {"low on resource: ", "disk"},
    {"MemoryPressure", "memory"},
    {"DiskPressure", "disk"},
    {"PIDPressure", "process IDs"},
    {"ephemeral local storage", "disk"},
    {"local ephemeral storage", "disk"},
    {"Usage of EmptyDir volume", "disk"},
};

// A generated name is a prefix of at most this length, and five random characters.
constexpr std::size_t kLongestPrefix = 58;
constexpr std::size_t kRandomCharacters = 5;

std::optional<Eviction> explained_by(std::string_view message, Eviction eviction) {
  for (const Wording& wording : kWordings) {
    if (!contains(message, wording.words)) continue;
    eviction.shortage = wording.shortage;
    return eviction;
  }
  return std::nullopt;
}

// The pod may be gone, so it is known by the names of its siblings and of its owner.
bool had_pod(const Workload& workload, std::string_view name) {
  const auto is_made_from = [&](std::string_view prefix) {
    prefix = prefix.substr(0, kLongestPrefix);
    return name.starts_with(prefix) && name.size() == prefix.size() + kRandomCharacters &&
           !contains(name.substr(prefix.size()), "-");
  };
  const bool is_numbered = workload.key.kind == "StatefulSet";
  return std::ranges::any_of(
             workload.pods,
             [&](const Pod* pod) {
               return pod->meta.name == name ||
                      (!is_numbered && !pod->name_prefix.empty() && is_made_from(pod->name_prefix));
             }) ||
         std::ranges::any_of(workload.children, [&](const Controller* child) {
           return is_made_from(child->meta.name + "-");
         });
}

}  // namespace

std::optional<Eviction> read_eviction_event(const Doc& event, const std::string& ns) {
  // events.k8s.io has other names for the same fields.
  const bool is_core = event["regarding"].is_null();
  const Doc& subject = event[is_core ? "involvedObject" : "regarding"];
  if (event["reason"].text() != "Evicted" || subject["kind"].text() != "Pod") return std::nullopt;
  Timestamp at = 0;
  for (const char* path : {"lastTimestamp", "deprecatedLastTimestamp", "eventTime",
                           "series.lastObservedTime", "metadata.creationTimestamp"}) {
    if (at == 0) at = time_in(event.at_path(path));
  }
  return explained_by(event[is_core ? "message" : "note"].text(), {ns, subject["name"].text(), at});
}

std::optional<Eviction> read_eviction_status(const Doc& status, const std::string& ns,
                                             const std::string& pod) {
  std::string_view message;
  if (status["reason"].text() == "Evicted") message = status["message"].text();
  for (const Doc& condition : status["conditions"]) {
    if (condition["reason"].text() == "TerminationByKubelet") message = condition["message"].text();
  }
  if (message.empty()) return std::nullopt;
  Timestamp at = time_in(status["startTime"]);
  // With no conditions and no end, it may have run for any time.
  if (status["conditions"].children().empty() && !contains(message, "had condition")) at = 0;
  for (const Doc& condition : status["conditions"]) {
    at = std::max(at, time_in(condition["lastTransitionTime"]));
  }
  for (const Doc& container : status["containerStatuses"]) {
    at = std::max(at, time_in(container.at_path("state.terminated.finishedAt")));
  }
  return explained_by(message, {ns, pod, at});
}

std::vector<Eviction> evictions_of(const Workload& workload, const Inventory& inventory) {
  std::vector<Eviction> found;
  const auto add = [&](const Eviction& eviction) {
    const auto known = std::ranges::find_if(found, [&](const Eviction& other) {
      // Only a StatefulSet has several pods of one name.
      return other.pod == eviction.pod && (workload.key.kind != "StatefulSet" ||
                                           std::abs(other.at - eviction.at) <= kSameEviction);
    });
    if (known == found.end()) found.push_back(eviction);
  };
  for (const Eviction& eviction : inventory.evictions) {
    if (eviction.ns == workload.key.ns && had_pod(workload, eviction.pod)) add(eviction);
  }
  for (const Pod* pod : workload.pods) std::ranges::for_each(pod->eviction, add);
  std::ranges::stable_sort(found, {}, &Eviction::at);
  return found;
}

}  // namespace snug
