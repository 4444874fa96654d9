#include "engine/load_files.h"
#include <fmt/format.h>
#include <unistd.h>
#include <algorithm>
#include "base/text.h"
#include "engine/live_join.h"
#include "engine/live_join_holds.h"
#include "history/csv/usage_file.h"
#include "kube/workload_kinds.h"
#include "sources/graph/graph.h"
#include "sources/read/manifests.h"
#include "sources/read/render_cache.h"

namespace snug {
namespace {

// The name may be a typo, so it says so.
void pass_over_new_values_file(ManifestOptions& options, Warnings& warnings) {
  if (options.values.empty()) return;
  const std::string& last = options.values.back();
  if (contains(last, "://") || access(last.c_str(), F_OK) == 0) return;
  warnings.add(printable(last) +
               " does not exist yet. Once it does, give it to Helm with --values.");
  options.values.pop_back();
}

// Empty for all, where the files leave it open.
std::vector<std::string> namespaces_named(const ClusterState& files,
                                          const std::set<WorkloadKey>& unplaced) {
  std::vector<std::string> names;
  for (const Workload& workload : files.all_workloads()) {
    if (unplaced.contains(workload.key)) return {};
    if (!has(names, workload.key.ns)) names.push_back(workload.key.ns);
  }
  const auto is_release = [](const auto& one) { return stands_for_inline_values(one.meta.kind); };
  const bool deploys_elsewhere = std::ranges::any_of(files.inventory().managers, is_release) ||
                                 std::ranges::any_of(files.inventory().controllers, is_release);
  return deploys_elsewhere ? std::vector<std::string>() : names;
}

// With a cluster's nodes and only some of their pods, it must not pass for the whole cluster.
std::vector<std::string> namespaces_in(const Inventory& inventory) {
  std::set<std::string> names;
  const auto add = [&](const auto& objects) {
    for (const auto& one : objects) names.insert(one.meta.ns);
  };
  add(inventory.controllers);
  add(inventory.pods);
  add(inventory.hpas);
  add(inventory.vpas);
  return {names.begin(), names.end()};
}

void hold_those_defined_twice(ClusterState& state) {
  std::set<WorkloadKey> seen;
  for (const Workload* workload : state.workloads()) {
    if (seen.insert(workload->key).second) continue;
    for (const Resource which : kResources) {
      state.hold(workload->key,
                 {which, "defined twice",
                  "The sources define it more than once, and its history belongs to only one. "
                  "Name that one alone with -f."});
    }
  }
}

ClusterState read_live(const Request& request, const BesideFiles& beside, const ClusterState& files,
                       const Dataset& data, Warnings& warnings) {
  if (beside.cluster == nullptr) return beside.snapshot->take_objects({}, warnings);
  Scope wide{request.scope.namespaces};
  if (wide.namespaces.empty()) wide.namespaces = namespaces_named(files, data.unplaced);
  Inventory inventory = beside.cluster->read_inventory(wide, warnings, request.extras);
  beside.add_stored_evictions(inventory, wide);
  ClusterState live(std::move(inventory), {});
  live.context = beside.cluster->context();
  return live;
}

void doubt_namespaces(const Request& request, const std::set<WorkloadKey>& running, Dataset& data,
                      Warnings& warnings) {
  if (request.scope.namespaces.size() == 1) return;
  ClusterState& state = *data.state;
  data.guessed_namespaces = guessed_namespaces(state, request.scope, data.unplaced, running);
  for (const auto& [key, reason] : data.guessed_namespaces) {
    for (const Resource which : kResources) state.hold(key, {which, "which namespace?", reason});
    // `fix` says so for each workload that it leaves alone.
    if (!request.for_edits) {
      warnings.add(fmt::format("{} {}: {}", key.kind, excerpt(key.name), reason));
    }
  }
}

std::vector<Addon> addons_in_scope(const Graph& graph, const Scope& scope) {
  std::vector<Addon> addons = graph.addons;
  std::erase_if(addons, [&](const Addon& addon) {
    const PodTemplate pods{
        .labels = read_labels(addon_facts().at_path("deployment.spec.template.metadata.labels"))};
    return !scope.selects(
        {.key = key_of(addon.deployment), .meta = &addon.deployment, .pod_template = &pods});
  });
  return addons;
}

}  // namespace

LoadedFiles load_files(const Request& request, const BesideFiles& beside, Dataset& data,
                       Warnings& warnings) {
  data.manifests = *request.manifests;
  data.manifests.cache = std::make_shared<RenderCache>();
  ManifestOptions options = data.manifests;
  options.inline_blocks = request.for_rules;
  if (request.for_edits) pass_over_new_values_file(options, warnings);
  std::optional<History> usage;
  if (!request.usage_files.empty()) {
    options.usage = [&]() -> const History& {
      return usage ? *usage : usage.emplace(beside.read_usage());
    };
  }
  auto [inventory, unknowns, inputs, graph] = read_manifests(options, warnings);
  data.unplaced = std::move(unknowns.unplaced);
  data.graph = graph;
  std::multimap<WorkloadKey, Hold> holds = add_related_objects(inventory, options, *graph);
  if (options.usage) options.usage();

  LoadedFiles loaded;
  std::optional<ClusterState>& live = loaded.live;
  Scope scope = request.scope;
  std::set<WorkloadKey> running;
  if (beside.cluster != nullptr || beside.snapshot != nullptr) {
    // The scope can name labels and pools that only live objects have.
    const ClusterState files(std::move(inventory), {});
    live = read_live(request, beside, files, data, warnings);
    if (live->has_objects) {
      JoinedSources joined = join_live(files, *live, scope, warnings);
      inventory = std::move(joined.inventory);
      if (request.for_pools) inventory.nodes = files.inventory().nodes;
      if (!request.for_pools && scope.namespaces.empty()) {
        scope.namespaces = namespaces_in(inventory);
      }
      loaded.renamed = std::move(joined.renamed);
      holds.merge(joined.holds);
      running = keys_in_use(*live);
      // What runs shows its autoscalers, whatever made them.
      std::erase_if(unknowns.holds,
                    [](const auto& one) { return one.second.label.ends_with("unread"); });
      std::erase_if(inventory.unread_autoscalers, [](const UnreadAutoscaler& one) {
        return !one.holds.empty() && one.holds.front().label.ends_with("in values");
      });
    } else {
      inventory = files.inventory();
      if (!request.names_history()) usage = std::move(live->history);
    }
  }
  holds.merge(unknowns.holds);

  ClusterState& state = *data.state = ClusterState(std::move(inventory), scope);
  state.inputs = std::move(inputs);
  state.addons = addons_in_scope(*graph, scope);
  if (live) state.context = live->context;
  for (const auto& [key, hold] : holds) state.hold(key, hold);
  loaded.has_history = usage.has_value();
  if (usage) {
    for (const auto& entry : usage->summaries) running.insert(entry.first.workload);
    state.history = std::move(*usage);
    rename_history(state.history, loaded.renamed);
  }
  doubt_namespaces(request, running, data, warnings);
  hold_those_defined_twice(state);
  return loaded;
}

}  // namespace snug
