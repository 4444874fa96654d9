#include "engine/fix_reach.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "fix/other_environment.h"
#include "fix/withholding.h"
#include "sources/reach/shared_sources.h"
#include "sources/read/manifests.h"

namespace snug {
namespace {

bool are_one_file(const std::string& one, const std::string& other) {
  std::error_code absent;
  return std::filesystem::equivalent(one, other, absent);
}

// Reads each environment once.
class EnvironmentChecks {
 public:
  explicit EnvironmentChecks(const Policy& policy) : policy_(policy) {}

  std::optional<std::string> objection_to(const Change& change, const ClusterState& own,
                                          const ReachedEnvironment& other) {
    const ManifestOptions& sources = other.sources;
    const std::optional<ResourcesChange>& edit = change.resources;
    if (other.points_at_cpu_limit && edit && edit->written.limits.cpu && !edit->after.limits.cpu) {
      return fmt::format(
          "The edit would also reach {}, where a JSON patch or a replacement may need the CPU "
          "limit to exist. Take that out first.",
          other.name);
    }
    std::string unreadable = other.unreadable;
    if (unreadable.empty()) {
      const auto [entry, is_new] = read_.try_emplace({sources.paths, sources.values, sources.ns});
      if (is_new) read(sources, entry->second);
      if (const std::optional<EnvironmentCheck>& check = entry->second) {
        const auto why = check->objection_to(change, own);
        if (!why) return std::nullopt;
        return fmt::format(
            "The edit would also reach {}, and do harm there. {} Or edit each environment through "
            "its own overlay or values file.",
            other.name, *why);
      }
      if (other.may_be_partial) return std::nullopt;
      unreadable = "does not build or render here";
    }
    return fmt::format(
        "The edit would also reach {}, which {}, so snug cannot tell whether it is safe there. "
        "Edit each environment through its own overlay or values file.",
        other.name, unreadable);
  }

 private:
  void read(const ManifestOptions& sources, std::optional<EnvironmentCheck>& check) const {
    try {
      Warnings warnings;
      Manifests read = read_manifests(sources, warnings);
      const auto is_partial = [](const InputRecord& one) {
        return one.status != InputRecord::Status::kRead && one.kind.empty();
      };
      if (warnings.incomplete ||
          (read.inventory.controllers.empty() && std::ranges::any_of(read.inputs, is_partial)))
        return;
      add_related_objects(read.inventory, sources, *read.graph);
      check.emplace(ClusterState(std::move(read.inventory), {}), policy_, are_one_file);
    } catch (const Error&) {
      return;  // Its message may quote values that this run was not given.
    }
  }

  using Key = std::tuple<std::vector<std::string>, std::vector<std::string>, std::string>;
  const Policy& policy_;
  std::map<Key, std::optional<EnvironmentCheck>> read_;
};

}  // namespace

void hold_shared_sources(ClusterState& state, const SourceTree& sources,
                         const std::set<WorkloadKey>& unplaced) {
  for (const auto& [key, reason] : find_shared_sources(state, sources, unplaced, false)) {
    for (const Resource which : kResources) state.hold(key, {which, "shared source", reason});
  }
}

void spare_other_environments(const ClusterState& state, const SourceTree& sources,
                              const Policy& policy, FixPlan& plan) {
  std::set<const Workload*> edited;
  for (const Change& change : plan.changes) {
    if (change.resources && change.workload != nullptr) edited.insert(change.workload);
  }
  const auto reached = find_reached_environments(edited, sources);
  EnvironmentChecks checks(policy);
  std::map<const Change*, std::string> objections;
  for (const Change& change : plan.changes) {
    if (!change.resources || !reached.contains(change.workload)) continue;
    for (const ReachedEnvironment& other : reached.at(change.workload)) {
      if (auto why = checks.objection_to(change, state, other)) {
        objections[&change] = std::move(*why);
        break;
      }
    }
  }
  withdraw_with_groups(objections, plan);
}

}  // namespace snug
