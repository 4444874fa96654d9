#include "fix/other_environment.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "check/exemptions.h"
#include "config/rule_ids.h"
#include "kube/admission.h"
#include "sizing/advise.h"

namespace snug {
namespace {

// By its name, or else by its position: a chart may name it after the release. Null if it is gone.
Container* counterpart_in(PodSpec& spec, const PodSpec& source, const std::string& name) {
  const auto named = std::ranges::find(spec.containers, name, &Container::name);
  if (named != spec.containers.end()) return &*named;
  const Container* own = source.find(name);
  if (own == nullptr || spec.containers.size() != source.containers.size()) return nullptr;
  return &spec.containers[own - source.containers.data()];
}

}  // namespace

EnvironmentCheck::EnvironmentCheck(ClusterState state, const Policy& policy,
                                   SameFileTest is_same_file)
    : state_(std::move(state)),
      policy_(policy),
      is_same_file_(is_same_file),
      advice_(advise(state_, policy.sizing, policy.platform)) {}

// An overlay may add to the name, and a release may give it another.
std::vector<const Workload*> EnvironmentCheck::copies_of(const Workload& source,
                                                         const ClusterState& own) const {
  std::vector<const Workload*> copies;
  int best = 1;
  for (const Workload& one : state_.all_workloads()) {
    const auto is_another = [&](const Workload& other) {
      return other.key.name == one.key.name && other.key.name != source.key.name;
    };
    if (std::ranges::any_of(own.all_workloads(), is_another)) continue;
    const bool is_named_so =
        one.key.kind == source.key.kind && contains(one.key.name, source.key.name);
    const int likeness =
        static_cast<int>(is_named_so) +
        static_cast<int>(is_same_file_(one.meta->origin.file, source.meta->origin.file));
    if (likeness > best) copies.clear();
    best = std::max(best, likeness);
    if (likeness == best) copies.push_back(&one);
  }
  return copies;
}

std::optional<std::string> EnvironmentCheck::why_limit_stays(const Workload& copy,
                                                             const std::string& name) const {
  for (const Advice& row : advice_) {
    if (row.key.workload == copy.key && row.key.container == name && !row.cpu_limit_ties.empty()) {
      return row.cpu_limit_ties.front().reason;
    }
  }

  Warnings not_ours;
  if (Exemptions(state_, policy_, not_ours)
          .is_muted(rule_id::kCpuLimitSet, copy.key, *copy.meta, name)) {
    return "It is exempt from cpu-limit-set.";
  }
  return std::nullopt;
}

std::optional<std::string> EnvironmentCheck::objection_to(const Change& change,
                                                          const ClusterState& own) const {
  if (!change.resources) return std::nullopt;
  const ResourcesChange& edit = *change.resources;
  for (const Workload* copy : copies_of(*change.workload, own)) {
    const PodSpec& before = written_spec(*copy);
    PodSpec after = before;
    Container* container = counterpart_in(after, written_spec(*change.workload), edit.container);
    if (container == nullptr) continue;
    const Resources today = container->resources;
    // A value that differs there is that environment's own, and stays.
    for (const ValueName value : kValueNames) {
      if (today[value] == edit.written[value]) container->resources[value] = edit.after[value];
    }
    if (today.limits.cpu && !container->resources.limits.cpu) {
      if (auto why = why_limit_stays(*copy, container->name)) return why;
    }
    for (const Resource which : kResources) {
      if (const auto refusal = new_refusal(before, after, *copy, which)) {
        return "Its pods would be refused. " + refusal->message;
      }
    }
  }
  return std::nullopt;
}

}  // namespace snug
