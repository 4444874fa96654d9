#include "cluster/input_scope.h"

#include <algorithm>
#include <set>

#include "cluster/workload_names.h"

namespace snug {
namespace {

bool falls_short_in(const InputRecord& input, const Scope& scope) {
  return input.status != InputRecord::Status::kRead && !input.is_broken &&
         (input.ns.empty() || scope.has_namespace(input.ns));
}

// What ties a workload to its source: where it is declared, or its release.
class WorkloadSources {
 public:
  explicit WorkloadSources(std::span<const Workload* const> workloads) {
    for (const Workload* workload : workloads) {
      const Meta& meta = *workload->meta;
      places_.emplace(meta.origin.file, meta.origin.line);
      places_.emplace(meta.origin.file, 0);
      if (!meta.rendered_as.empty()) releases_.emplace(meta.ns, meta.rendered_as);
    }
  }

  bool has(const InputRecord& input) const {
    return places_.contains({input.origin.file, input.origin.line}) ||
           releases_.contains({input.ns, input.name});
  }

 private:
  std::set<std::pair<std::string, int>> places_;
  std::set<std::pair<std::string, std::string>> releases_;
};

}  // namespace

std::vector<const InputRecord*> unread_inputs(const ClusterState& state) {
  const Scope& scope = state.scope();
  std::vector<const InputRecord*> found;
  for (const InputRecord& input : state.inputs) {
    if (falls_short_in(input, scope)) found.push_back(&input);
  }
  if (scope.splits_namespaces()) {
    const WorkloadSources chosen(state.workloads());
    std::erase_if(found, [&](const InputRecord* input) {
      const bool is_named = !scope.workloads.empty() && is_among(scope.workloads, key_of(*input));
      return !is_named && !chosen.has(*input);
    });
  }
  std::ranges::stable_sort(found, std::greater(), &InputRecord::status);
  return found;
}

std::vector<std::string> unknown_workload_names(const ClusterState& state, const Scope& scope) {
  std::vector<std::string> names = scope.workloads;
  std::erase_if(names, [&](const std::string& name) {
    const auto is_its_workload = [&](const Workload& one) {
      return scope.has_namespace(one.key.ns) && is_name_of(name, one.key);
    };
    const auto is_its_source = [&](const InputRecord& one) {
      return falls_short_in(one, scope) && is_name_of(name, key_of(one));
    };
    const auto is_its_addon = [&](const Addon& one) {
      return is_name_of(name, key_of(one.deployment));
    };
    return std::ranges::any_of(state.all_workloads(), is_its_workload) ||
           std::ranges::any_of(state.addons, is_its_addon) ||
           std::ranges::any_of(state.inputs, is_its_source);
  });
  return names;
}

}  // namespace snug
