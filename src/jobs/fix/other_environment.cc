#include "fix/other_environment.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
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

Exemptions exemptions_in(const ClusterState& state, const Policy& policy) {
  Warnings not_ours;
  return {state, policy, not_ours};
}

}  // namespace

EnvironmentCheck::EnvironmentCheck(ClusterState state, const Policy& policy,
                                   SameFileTest is_same_file)
    : state_(std::move(state)),
      is_same_file_(is_same_file),
      exemptions_(exemptions_in(state_, policy)) {
  for (const Advice& row : advise(state_, policy.sizing, policy.platform)) {
    if (!row.cpu_limit_ties.empty()) cpu_limit_ties_.emplace(row.key, row.cpu_limit_ties[0].reason);
  }
  for (const Workload& one : state_.all_workloads()) by_name_.emplace(one.key.name, &one);
}

// One that has the name of another of `own`'s workloads is a copy of that.
std::vector<const Workload*> EnvironmentCheck::candidates_for(const Workload& source,
                                                              const ClusterState& own) const {
  const auto [renamed, is_new] = renamed_.try_emplace(&own);
  if (is_new) {
    std::set<std::string_view> names;
    for (const Workload& one : own.all_workloads()) names.insert(one.key.name);
    for (const Workload& one : state_.all_workloads()) {
      if (!names.contains(one.key.name)) renamed->second.push_back(&one);
    }
  }
  std::vector<const Workload*> found = renamed->second;
  for (auto [at, end] = by_name_.equal_range(source.key.name); at != end; ++at) {
    found.push_back(at->second);
  }
  return found;
}

bool EnvironmentCheck::are_in_one_file(const Workload& one, const Workload& other) const {
  const auto [entry, is_new] =
      same_files_.try_emplace({one.meta->origin.file, other.meta->origin.file});
  if (is_new) entry->second = is_same_file_(entry->first.first, entry->first.second);
  return entry->second;
}

// An overlay may add to the name, and a release may give it another.
std::vector<const Workload*> EnvironmentCheck::copies_of(const Workload& source,
                                                         const ClusterState& own) const {
  std::vector<const Workload*> copies;
  int best = 1;
  for (const Workload* one : candidates_for(source, own)) {
    const bool is_named_so =
        one->key.kind == source.key.kind && contains(one->key.name, source.key.name);
    if (!is_named_so && best == 2) continue;
    const int likeness =
        static_cast<int>(is_named_so) + static_cast<int>(are_in_one_file(*one, source));
    if (likeness > best) copies.clear();
    best = std::max(best, likeness);
    if (likeness == best) copies.push_back(one);
  }
  return copies;
}

std::optional<std::string> EnvironmentCheck::why_limit_stays(const Workload& copy,
                                                             const std::string& name) const {
  const auto tie = cpu_limit_ties_.find({copy.key, name});
  if (tie != cpu_limit_ties_.end()) return tie->second;
  if (exemptions_.is_muted(rule_id::kCpuLimitSet, copy.key, *copy.meta, name)) {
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
