#include "engine/live_join_holds.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/some_of.h"
#include "base/text.h"
#include "engine/live_join.h"
#include "fix/choice.h"

namespace snug {
namespace {

constexpr const char* kImageSetByCi = "snug/image-set-by-ci";

bool has_other_image(const Workload& source, const Container& next, const Workload& live,
                     const Container& running) {
  return source.pod_template != nullptr && live.pod_template != nullptr &&
         next.image_fingerprint != 0 && running.image_fingerprint != 0 &&
         next.image_fingerprint != running.image_fingerprint &&
         source.meta->annotations[kImageSetByCi] != "true" &&
         source.pod_template->annotations[kImageSetByCi] != "true";
}

// The value of this resource that is higher in the files: "request" or "limit". Else empty.
std::string_view raised_value(const Resources& next, const Resources& running, Resource which) {
  const Amount& request = running.requests[which];
  const Amount& limit = running.limits[which];
  // With no request beside it, the limit is the request.
  if (next.requests[which] > (request ? request : limit)) return "request";
  return limit && next.limits[which] > limit ? "limit" : "";
}

std::string why_in_doubt(const std::string& assumed, const std::set<std::string>& found) {
  if (found.size() == 1) {
    return fmt::format(
        "Its source names no namespace, and it runs in {0}, not in {1}. If that is "
        "the same workload, add -n {0}.",
        printable(*found.begin()), printable(assumed));
  }
  return fmt::format(
      "Its source names no namespace, and it runs in {}. Name the one that the "
      "source is for, as in -n {}.",
      printable(some_of(found)), printable(*found.rbegin()));
}

// Its own, and that of each ReplicaSet that a rollout has yet to replace.
std::vector<const PodSpec*> specs_in_use(const Workload& live) {
  std::vector<const PodSpec*> specs = {&written_spec(live)};
  for (const Controller* child : live.children) {
    const auto is_its = [&](const Pod* pod) {
      return pod->is_active() && pod->meta.owner == Reference{child->meta.kind, child->meta.name};
    };
    if (child->pod_template && std::ranges::any_of(live.pods, is_its)) {
      specs.push_back(&child->pod_template->spec);
    }
  }
  return specs;
}

std::vector<Hold> holds_against(const Workload& source, const Workload& live, const PodSpec& spec) {
  std::vector<Hold> holds;
  for (const Container& next : written_spec(source).containers) {
    const Container* running = spec.find(next.name);
    if (running == nullptr) continue;
    for (const Resource which : kResources) {
      const std::string_view raised = raised_value(next.resources, running->resources, which);
      if (!raised.empty()) {
        holds.push_back({which, "raise not rolled out",
                         fmt::format("The files raise its {} {}, and the history is from before "
                                     "that. A cut can be made once the raise has rolled out.",
                                     name_of(which), raised),
                         next.name});
      } else if (has_other_image(source, next, live, *running)) {
        holds.push_back(
            {which, "new image",
             fmt::format("The files have another image than the one that runs, so the history is "
                         "of another version. A cut can be made once it has rolled out. If the "
                         "image is replaced at deployment, annotate the workload or its pods with "
                         "{}: \"true\".",
                         kImageSetByCi),
             next.name});
      }
    }
  }
  return holds;
}

// Nothing if the object leaves it open.
std::optional<int> most_replicas(const Workload& workload) {
  std::optional<int> most;
  for (const Hpa* hpa : workload.hpas) most = std::max(most.value_or(0), hpa->max_replicas);
  if (most || workload.controller == nullptr) return most;
  return workload.controller->replicas ? std::optional(workload.replicas) : std::nullopt;
}

// Fewer pods will each have more to do than the history shows.
std::vector<Hold> holds_for_fewer_replicas(const Workload& source, const Workload& live) {
  // An HPA that only the cluster has goes on setting the number.
  if (source.is_batch || (source.hpas.empty() && !live.hpas.empty())) return {};
  const int next = most_replicas(source).value_or(0);
  const int running = most_replicas(live).value_or(live.replicas);
  if (next == 0 || next >= running) return {};
  const std::string reason = fmt::format(
      "The files lower its {} from {} to {}, so each pod may use more than the history shows. A "
      "cut can be made once that has rolled out and has a history.",
      source.hpas.empty() ? "replicas" : "most replicas", running, next);
  return {{Resource::kCpu, "fewer replicas", reason},
          {Resource::kMemory, "fewer replicas", reason}};
}

}  // namespace

std::vector<Hold> unreleased_holds(const Workload& source, const Workload& live) {
  std::vector<Hold> all = holds_for_fewer_replicas(source, live);
  for (const PodSpec* spec : specs_in_use(live)) {
    for (Hold& hold : holds_against(source, live, *spec)) {
      if (!has(all, hold)) all.push_back(std::move(hold));
    }
  }
  return all;
}

std::set<WorkloadKey> keys_in_use(const ClusterState& live) {
  std::set<WorkloadKey> keys;
  for (const Workload& one : live.all_workloads()) {
    const WorkloadKey release{one.key.ns, one.owner.name, one.owner.kind};
    keys.insert({one.key, maker_of(one), release});
  }
  return keys;
}

std::map<WorkloadKey, std::string> guessed_namespaces(const ClusterState& state, const Scope& scope,
                                                      const std::set<WorkloadKey>& unplaced,
                                                      const std::set<WorkloadKey>& running) {
  std::map<WorkloadKey, std::string> guessed;
  if (unplaced.empty()) return guessed;
  const std::string& assumed = unplaced.begin()->ns;
  std::set<std::pair<std::string, std::string>> placed;  // Other sources account for these.
  for (const Workload& one : state.all_workloads()) {
    if (is_from_file(*one.meta) && one.key.ns != assumed) placed.emplace(one.key.ns, one.key.name);
  }
  std::multimap<std::string_view, const WorkloadKey*> by_name;
  for (const WorkloadKey& key : running) {
    if (scope.has_namespace(key.ns) && !placed.contains({key.ns, key.name})) {
      by_name.emplace(key.name, &key);
    }
  }
  for (const Workload& one : state.all_workloads()) {
    WorkloadKey source = one.key;
    if (!is_from_file(*one.meta)) source = {assumed, one.owner.name, one.owner.kind};
    if (!unplaced.contains(source)) continue;
    std::set<std::string> found;
    for (auto [at, end] = by_name.equal_range(source.name); at != end; ++at) {
      if (at->second->kind.empty() || at->second->kind == source.kind) found.insert(at->second->ns);
    }
    if (found.size() > found.count(assumed)) guessed[one.key] = why_in_doubt(assumed, found);
  }
  return guessed;
}

}  // namespace snug
