// Sources from files, seen together with what lies beside them and with what runs.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/os/clock.h"
#include "base/text.h"
#include "cli/session.h"
#include "engine/fix_reach.h"
#include "engine/live_join.h"
#include "engine/live_join_holds.h"
#include "history/csv/usage_file.h"
#include "kube/inline_values.h"
#include "sources/reach/siblings.h"
#include "sources/read/doubts.h"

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

std::set<WorkloadKey> keys_in(const History& history) {
  std::set<WorkloadKey> keys;
  for (const auto& entry : history.summaries) keys.insert(entry.first.workload);
  return keys;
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

}  // namespace

ClusterState& Session::read_files() {
  ManifestOptions options = manifests();
  if (sources_.cluster) cluster_.emplace(*sources_.cluster);
  options.inline_blocks = autoscalers_suffice_;
  if (values_may_be_new_) pass_over_new_values_file(options, warnings_);
  std::optional<History> usage;
  if (!sources_.usage_files.empty()) {
    options.usage = [&]() -> const History& {
      if (usage) return *usage;
      return usage.emplace(
          read_usage_files(sources_.usage_files, sources_.history, sources_.end, warnings_));
    };
  }
  SourceDoubts doubts;
  Inventory inventory = read_manifests(options, warnings_, &doubts);
  unplaced_ = std::move(doubts.unplaced);
  std::multimap<WorkloadKey, Hold> holds = add_siblings(inventory, options);
  if (options.usage) options.usage();

  Scope scope = sources_.scope;
  if (cluster_ || snapshot_) inventory = join_with_live(std::move(inventory), holds);
  const bool is_joined = live_ && live_->has_objects;
  // What runs shows its autoscalers, whatever made them.
  if (!is_joined) holds.merge(doubts.holds);
  if (is_joined && !judges_pools_ && scope.namespaces.empty()) {
    scope.namespaces = namespaces_in(inventory);
  }
  ClusterState& state = state_.emplace(std::move(inventory), scope);
  state.read_at = now();
  if (live_) state.context = cluster_ ? cluster_->context() : live_->context;
  for (const auto& [key, hold] : holds) state.hold(key, hold);

  if (live_ && !is_joined && !sources_.names_history()) usage = std::move(live_->history);
  std::set<WorkloadKey> running = is_joined ? keys_in_use(*live_) : std::set<WorkloadKey>();
  has_history_ = usage.has_value();
  if (usage) {
    running.merge(keys_in(*usage));
    state.history = std::move(*usage);
    rename_history(state.history, renamed_);
  }
  doubt_namespaces(state, running);
  hold_those_defined_twice(state);
  // `fix` goes further, and takes no raise from such a history either.
  if (has_history_ && !edits_) hold_shared_sources(state, manifests(), unplaced_);
  if (!files_may_be_empty_) require_something_in_files();
  return state;
}

Inventory Session::join_with_live(Inventory written, std::multimap<WorkloadKey, Hold>& holds) {
  // The scope can name labels and pools that only live objects have.
  const ClusterState files(std::move(written), {});
  if (cluster_) {
    Scope wide{sources_.scope.namespaces};
    if (wide.namespaces.empty()) wide.namespaces = namespaces_named(files, unplaced_);
    live_.emplace(cluster_->read_inventory(wide, warnings_, extras_), Scope{});
  } else {
    live_.emplace(snapshot_->take_objects({}, warnings_));
  }
  if (!live_->has_objects) return files.inventory();
  JoinedSources joined = join_live(files, *live_, sources_.scope, warnings_);
  if (judges_pools_) joined.inventory.nodes = files.inventory().nodes;
  renamed_ = std::move(joined.renamed);
  holds.merge(joined.holds);
  return std::move(joined.inventory);
}

void Session::doubt_namespaces(ClusterState& state, const std::set<WorkloadKey>& running) {
  if (sources_.scope.namespaces.size() == 1) return;
  guessed_ = snug::guessed_namespaces(state, sources_.scope, unplaced_, running);
  for (const auto& [key, reason] : guessed_) {
    for (const Resource which : kResources) state.hold(key, {which, "which namespace?", reason});
    // `fix` says so for each workload that it leaves alone.
    if (!edits_) warnings_.add(fmt::format("{} {}: {}", key.kind, excerpt(key.name), reason));
  }
}

}  // namespace snug
