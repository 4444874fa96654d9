#include "engine/load_checks.h"

#include <fmt/format.h>

#include <set>

#include "base/some_of.h"
#include "base/text.h"
#include "cluster/input_scope.h"
#include "cluster/workload_names.h"
#include "engine/load.h"

namespace snug {
namespace {

std::string namespaces_of(const Scope& scope) {
  if (scope.namespaces.empty()) return "any namespace";
  return fmt::format("the namespace{} '{}'", scope.namespaces.size() == 1 ? "" : "s",
                     excerpt(join(scope.namespaces, "', '")));
}

bool has_autoscalers(const ClusterState& state) {
  const auto in_scope = [&](const auto& one) { return state.scope().has_namespace(one.meta.ns); };
  return std::ranges::any_of(state.inventory().vpas, in_scope) ||
         std::ranges::any_of(state.inventory().hpas, in_scope);
}

void warn_of_unread(std::span<const InputRecord* const> unread, Warnings& warnings) {
  if (unread.empty()) return;
  std::vector<std::string> names;
  std::set<std::string_view> steps;
  for (const InputRecord* input : unread) {
    names.push_back(excerpt(input->name));
    steps.insert(input->next_step);
  }
  if (unread.size() == 1) {
    return warnings.add(fmt::format("{} was not wholly read. {} {}", names.front(),
                                    unread.front()->reason, unread.front()->next_step));
  }
  warnings.add(fmt::format(
      "{} were not wholly read: {}. {}", count_of(std::ssize(unread), "source"), some_of(names),
      steps.size() == 1 ? *steps.begin() : "'snug check' gives the next step for each."));
}

std::string paths_in_words(const std::vector<std::string>& paths) {
  if (paths.size() != 1) return excerpt(join(paths, ", "));
  return paths.front() == "." ? "the current folder" : name_of_file(paths.front());
}

std::string step_toward_workloads(const Request& request,
                                  std::span<const InputRecord* const> unread, bool any_broken) {
  if (any_broken) return "Mend what could not be read";
  const auto has_values = [](const InputRecord* one) {
    return one->status == InputRecord::Status::kValuesOnly && !one->kind.empty();
  };
  if (!request.for_rules && std::ranges::any_of(unread, has_values)) {
    return "Add --pull or give the charts with -f too, or run 'snug fix', which can size the "
           "resources in a release's values without its chart";
  }
  if (!unread.empty()) return "Make its sources readable, as the warning says";
  if (!request.manifests->excludes.empty()) {
    return "Check -f, and that --exclude and the policy's 'exclude' leave something";
  }
  return "Name manifests, a chart or a kustomization with -f, and declare any custom kind under "
         "'kinds' in the policy";
}

}  // namespace

void require_named_workloads(const ClusterState& state, const Scope& scope) {
  const std::vector<std::string> unknown = unknown_workload_names(state, scope);
  if (unknown.empty()) return;
  std::vector<WorkloadKey> keys;
  for (const Workload& workload : state.all_workloads()) keys.push_back(workload.key);
  for (const InputRecord& input : state.inputs) {
    if (!input.ns.empty() && input.status != InputRecord::Status::kRead) {
      keys.push_back(key_of(input));
    }
  }
  throw NoWorkloads(
      fmt::format("there is no workload '{}' in {}", excerpt(unknown[0]), namespaces_of(scope)),
      keys.empty() ? "Check what is read, and -n" : nearest_workloads(unknown[0], keys));
}

void require_workloads(const ClusterState& state, const std::string& place) {
  const Scope& scope = state.scope();
  require_named_workloads(state, scope);
  if (!state.workloads().empty()) return;
  const std::string where = namespaces_of(scope) + place;
  const auto in_namespaces = std::ranges::count_if(
      state.all_workloads(), [&](const Workload& one) { return scope.has_namespace(one.key.ns); });
  if (in_namespaces > 0) {
    std::vector<std::string> filters;
    if (scope.has_labels()) filters.emplace_back("-l");
    if (!scope.pool.empty()) filters.emplace_back("--pool");
    if (!scope.workloads.empty()) filters.emplace_back("--workload");
    throw NoWorkloads(
        fmt::format("no workload in {} matches {}", where, join(filters, " and ")),
        fmt::format("Leave that out to see {}{}", count_of(in_namespaces, "workload"),
                    scope.namespaces.empty() ? "" : ", or add -A for all namespaces"));
  }
  throw NoWorkloads("there are no workloads in " + where,
                    scope.namespaces.empty()
                        ? "Check that --context names the right cluster"
                        : "Name another with -n, or use -A for all namespaces");
}

void require_containers(const ClusterState& state, Warnings& warnings) {
  std::set<std::string> filled;
  for (const auto& [key, summary] : state.history.summaries) filled.insert(key.workload.ns);
  const Scope& scope = state.scope();
  for (const std::string& ns : scope.namespaces) {
    if (filled.contains(ns)) continue;
    const Error absent("the usage has no containers in the namespace '" + excerpt(ns) + "'",
                       choose_from(ns, {filled.begin(), filled.end()}) + ", or leave out -n");
    const auto is_wanted = [&](const std::string& other) { return scope.has_namespace(other); };
    if (std::ranges::none_of(filled, is_wanted)) throw Error(absent);
    warnings.add(absent.what());
  }
  require_named_workloads(state, scope);
}

void require_something_in_files(const ClusterState& state, const Request& request,
                                Warnings& warnings) {
  const std::vector<const InputRecord*> unread = unread_inputs(state);
  if (!request.for_rules || request.for_edits) warn_of_unread(unread, warnings);
  require_named_workloads(state, state.scope());
  if (request.allows_empty_files) return;
  if (!state.addons.empty() && request.need != HistoryNeed::kRequired) return;
  if (request.for_rules && (has_autoscalers(state) || !unread.empty())) return;
  const std::string paths = paths_in_words(request.manifests->paths);
  if (state.all_workloads().empty()) {
    throw Error("found no workloads in " + paths,
                step_toward_workloads(request, unread, warnings.incomplete));
  }
  require_workloads(state, " of " + paths);
}

}  // namespace snug
