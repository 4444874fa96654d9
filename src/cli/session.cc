#include "cli/session.h"

#include <fmt/format.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <set>

#include "base/csv.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "cli/judgement.h"
#include "cli/shared_flags.h"
#include "cluster/served_history.h"
#include "engine/fix_reach.h"
#include "engine/live_join.h"
#include "history/csv/usage_file.h"

namespace snug {
namespace {

constexpr const char* kNoHistoryGiven = "-f gives no usage";

std::string namespaces_of(const Scope& scope) {
  if (scope.namespaces.empty()) return "any namespace";
  return fmt::format("the namespace{} '{}'", scope.namespaces.size() == 1 ? "" : "s",
                     excerpt(join(scope.namespaces, "', '")));
}

// `place` is " of the context 'x'", or empty.
void require_workloads(const ClusterState& state, const std::string& place) {
  if (!state.workloads().empty()) return;
  const Scope& scope = state.scope();
  const std::string where = namespaces_of(scope) + place;
  const auto in_namespaces = std::ranges::count_if(
      state.all_workloads(), [&](const Workload& one) { return scope.has_namespace(one.key.ns); });
  if (in_namespaces > 0) {
    std::vector<std::string> filters;
    if (scope.has_labels()) filters.emplace_back("-l");
    if (!scope.pool.empty()) filters.emplace_back("--pool");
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

bool has_autoscalers(const ClusterState& state) {
  const auto in_scope = [&](const auto& one) { return state.scope().has_namespace(one.meta.ns); };
  return std::ranges::any_of(state.inventory().vpas, in_scope) ||
         std::ranges::any_of(state.inventory().hpas, in_scope);
}

// For a usage file alone, whose containers are the rows.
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
}

}  // namespace

Session::Session(const Invocation& invocation, Warnings& warnings)
    : Session(invocation, sources_from(invocation.flags), warnings) {}

Session::Session(Invocation invocation, Sources sources, Warnings& warnings)
    : invocation_(std::move(invocation)),
      warnings_(warnings),
      sources_(std::move(sources)),
      policy_(policy_from(invocation_)) {
  warnings_.absorb(sources_.cautions);
}

void Session::set_scope(Scope scope) {
  sources_.scope = std::move(scope);
  judges_pools_ = true;
  sources_.in_default_namespace = false;
}

ManifestOptions Session::manifests() const {
  ManifestOptions options = sources_.manifests.value_or(ManifestOptions{});
  options.declared_kinds = policy_.kinds;
  return options;
}

ClusterState& Session::read_objects() {
  if (state_) return *state_;
  Scope scope = sources_.scope;
  if (!sources_.snapshot.empty()) {
    SnapshotFile& file = snapshot_.emplace(sources_.snapshot);
    if (edits_ || sources_.manifests) file.forget_origins();
    if (!sources_.manifests) scope = file.scope_for(scope);
    if (flags().has(flag::kAllNamespaces)) file.expect_all_namespaces(warnings_);
    if (!sources_.names_history()) {
      file.require_window(
          flags().has(flag::kHistory) ? std::optional(sources_.history) : std::nullopt,
          sources_.end);
    }
  }
  if (sources_.manifests || sources_.cluster || snapshot_) {
    ClusterState& read = sources_.manifests ? read_files()
                         : sources_.cluster ? read_cluster(scope)
                                            : read_snapshot(scope);
    read.claim(policy_.claimed_managers);
    return read;
  }
  ClusterState& state = state_.emplace(
      read_usage_files(sources_.usage_files, sources_.history, sources_.end, warnings_), scope);
  state.read_at = now();
  has_history_ = true;
  require_containers(state, warnings_);
  return state;
}

void Session::require_something_in_files() const {
  const ClusterState& state = *state_;
  const ManifestOptions& options = *sources_.manifests;
  if (autoscalers_suffice_ && has_autoscalers(state)) return;
  const std::string paths = options.paths.size() == 1 ? name_of_file(options.paths.front())
                                                      : excerpt(join(options.paths, ", "));
  if (state.all_workloads().empty()) {
    throw Error("found no workloads in " + paths,
                warnings_.incomplete ? "Mend what could not be read"
                                     : "Name manifests, a chart or a kustomization with -f, and "
                                       "declare any custom kind under 'kinds' in the policy");
  }
  require_workloads(state, " of " + paths);
}

ClusterState& Session::read_cluster(Scope scope) {
  Cluster& cluster = cluster_.emplace(*sources_.cluster);
  if (sources_.in_default_namespace) scope.namespaces = {cluster.default_namespace()};
  Inventory inventory = cluster.read_inventory(scope, warnings_, extras_);
  ClusterState& state = state_.emplace(std::move(inventory), scope);
  state.read_at = now();
  state.context = cluster.context();
  if (!needs_workloads_) return state;
  require_workloads(state, state.context.empty() ? "" : " of the context '" + state.context + "'");
  return state;
}

ClusterState& Session::read_snapshot(const Scope& scope) {
  ClusterState& state = state_.emplace(snapshot_->take_objects(scope, warnings_));
  if (state.has_objects) {
    require_workloads(state, " of the snapshot " + sources_.snapshot);
  } else if (sources_.names_history()) {
    throw Error("the snapshot " + sources_.snapshot + " has no objects to go with other history",
                "Leave out --snapshot, or --usage and --prometheus");
  } else {
    has_history_ = true;
    require_containers(state, warnings_);
  }
  return state;
}

const ClusterState& Session::objects_with_history() {
  if (!has_history_ && !sources_.may_have_history()) return objects_with_any_history();
  ClusterState& state = read_objects();
  if (!has_history_) {
    state.history = read_history(state);
    if (!edits_) hold_shared_sources(state, manifests(), unplaced_);
  }
  has_history_ = true;
  if (state.history.is_absent()) {
    throw Error(fmt::format("{} no history: {}",
                            snapshot_ ? "the snapshot " + sources_.snapshot + " holds" : "there is",
                            state.history.absent_because),
                "Add --prometheus URL, or a usage file with --usage");
  }
  return state;
}

const ClusterState& Session::history_of_only(const Workload& workload) {
  read_objects().select_only(workload);
  return objects_with_history();
}

void Session::default_to_namespace(const std::string& ns) {
  if (sources_.manifests || (!sources_.cluster && sources_.snapshot.empty()) ||
      flags().has(flag::kNamespace))
    return;
  sources_.scope.namespaces = {ns};
  sources_.in_default_namespace = false;
}

void Session::default_to_whole_files() {
  // Bounded, so that one stray timestamp cannot ask for decades of minutes.
  if (!flags().has(flag::kHistory)) sources_.history = 366 * kDay;
}

const ClusterState& Session::objects_with_any_history() {
  ClusterState& state = read_objects();
  if (std::exchange(has_history_, true)) return state;
  try {
    state.history = read_history(state);
  } catch (const Error& error) {
    if (sources_.names_history() && !(sources_.prometheus && prometheus_may_fail_)) throw;
    state.history.absent_because = error.cause();
    state.history.source = "objects alone";
    warnings_.add(std::string("only objects were read, and no history: ") + error.what());
    if (sources_.prometheus || dynamic_cast<const NoPrometheus*>(&error) == nullptr) {
      warnings_.incomplete = true;
    }
  }
  if (!edits_) hold_shared_sources(state, manifests(), unplaced_);
  return state;
}

const ClusterState& Session::objects_with_optional_history() {
  autoscalers_suffice_ = true;
  ClusterState& state = read_objects();
  if (sources_.may_have_history() && !state.workloads().empty()) return objects_with_any_history();
  if (!std::exchange(has_history_, true)) state.history.absent_because = kNoHistoryGiven;
  return state;
}

const ClusterState& Session::objects_to_edit() {
  edits_ = true;
  return objects_with_optional_history();
}

Snapshot Session::take_snapshot() {
  also_read({.dns = true, .volumes = true, .managers = true});
  // The two parts' warnings stay apart, for commands that read objects alone.
  ClusterState& state = read_objects();
  Snapshot snapshot{.taken_at = state.read_at,
                    .context = state.context,
                    .scope = state.scope(),
                    .has_objects = state.has_objects,
                    .inventory = state.inventory(),
                    .object_warnings = warnings_};
  objects_with_any_history();
  snapshot.history = std::move(state.history);
  for (const Workload* workload : state.workloads()) snapshot.history_of.push_back(workload->key);
  snapshot.history_warnings = warnings_;
  return snapshot;
}

void Session::release_summaries() {
  read_objects().history.summaries.clear();
#ifdef __GLIBC__
  // They were made by other threads, whose freed memory glibc would not give to this one.
  malloc_trim(0);
#endif
}

History Session::read_history(const ClusterState& state) {
  History history = fetch_history(state);
  rename_history(history, renamed_);
  return history;
}

History Session::fetch_history(const ClusterState& state) {
  if (!sources_.usage_files.empty()) {
    return read_usage_files(sources_.usage_files, sources_.history, sources_.end, warnings_);
  }
  if (snapshot_ && !sources_.prometheus) {
    return snapshot_->take_history(live_ && !cluster_ ? *live_ : state, warnings_);
  }
  if (!sources_.may_have_history()) {
    throw NoPrometheus(kNoHistoryGiven, "Add --usage, --prometheus, --snapshot or --context");
  }
  std::vector<Endpoint> candidates;
  if (sources_.prometheus) {
    candidates = {*sources_.prometheus};
  } else if (cluster_) {
    candidates = cluster_->find_prometheus(state.scope().namespaces, warnings_);
  }
  const WorkloadsToRead workloads(state);
  return read_prometheus(candidates, workloads.wanted(), workloads.all(),
                         sources_.prometheus_options, warnings_);
}

void Session::use(ClusterState state) {
  state.claim(policy_.claimed_managers);
  require_workloads(state_.emplace(std::move(state)), "");
  has_history_ = true;
}

}  // namespace snug
