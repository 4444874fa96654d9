#include "engine/load.h"
#include <fmt/format.h>
#include "base/text.h"
#include "cluster/served_history.h"
#include "cluster/snapshot/snapshot_file.h"
#include "cluster/store/store.h"
#include "cluster/watch/mirror.h"
#include "demo/sample.h"
#include "engine/fix_reach.h"
#include "engine/live_join.h"
#include "engine/load_checks.h"
#include "engine/load_files.h"
#include "engine/stored_history.h"
#include "history/csv/usage_file.h"

namespace snug {
namespace {

constexpr const char* kNoHistoryGiven = "-f gives no usage";

std::string admission_version_of(Cluster& cluster) {
  for (const std::string& version : admission_versions()) {
    if (cluster.serves("admissionregistration.k8s.io/" + version, "mutatingadmissionpolicies")) {
      return version;
    }
  }
  return "";
}

// One call of `load`: the sources that are open, and what they have given so far.
class Loader {
 public:
  Loader(const Request& request, const Env& env, Warnings& warnings)
      : request_(request.bound_to(env)), env_(env), warnings_(warnings) {}

  Dataset run() {
    if (request_.keeps_minutes) {
      data_.minutes = std::make_shared<BusiestMinutes>();
      request_.prometheus_options.on_usage = std::bind_front(&BusiestMinutes::add, data_.minutes);
    }
    read_objects();
    if (has_store()) {
      request_.store->guard(warnings_, [&] { state().ledger = request_.store->ledger(); });
      state().trail_of = [store = request_.store](const ContainerKey& key) {
        try {
          return store->trail_of(key);
        } catch (const std::runtime_error&) {
          return std::vector<TrailPoint>();  // The next read of the store says what is wrong.
        }
      };
    }
    if (has_history_) hold_shared();
    state().claim(request_.claimed_managers);
    data_.object_warnings = warnings_;
    const bool goes_on = !request_.before_history || request_.before_history(state(), warnings_);
    if (goes_on && request_.need != HistoryNeed::kNone && !has_history_) {
      read_history();
      if (has_history_) hold_shared();
    }
    if (request_.asks_admission_version && cluster_) {
      data_.admission_version = admission_version_of(*cluster_);
    }
    return std::move(data_);
  }

 private:
  ClusterState& state() const { return *data_.state; }

  bool has_store() const { return request_.store && request_.reads_prometheus(); }

  void open_store() {
    const Endpoint* prometheus = request_.prometheus ? &*request_.prometheus : nullptr;
    request_.store->open(provenance_of(cluster_ ? &*cluster_ : nullptr, prometheus,
                                       request_.prometheus_options.selector),
                         request_.history_length(), warnings_);
    request_.store->guard(warnings_, [&] { require_store_ends_in_time(request_); });
  }

  // Events expire in an hour, and a deleted pod's status is gone.
  void add_stored_evictions(Inventory& inventory, const Scope& scope) {
    if (!has_store()) return;
    request_.store->guard(warnings_, [&] {
      for (Eviction& one : request_.store->evictions()) {
        if (scope.has_namespace(one.ns)) inventory.evictions.push_back(std::move(one));
      }
    });
  }

  // `fix` goes further, and takes no raise from such a history either.
  void hold_shared() {
    if (request_.manifests && !request_.for_edits) {
      SourceTree sources(data_.manifests, data_.graph);
      sources.is_measured = true;
      hold_shared_sources(state(), sources, data_.unplaced);
    }
  }

  void read_objects() {
    if (request_.sample) {
      state() = sample_state(*request_.sample, request_.prometheus_options.on_usage);
      has_history_ = true;
      return require_workloads(state(), "");
    }
    Scope scope = request_.scope;
    if (!request_.snapshot.empty()) open_snapshot(scope);
    if (request_.mirror) {
      cluster_.emplace(request_.mirror->cluster(env_));
    } else if (request_.cluster) {
      cluster_.emplace(*request_.cluster);
    }
    if (has_store()) open_store();
    if (request_.manifests) return read_files();
    if (cluster_) return read_cluster(scope);
    if (snapshot_) return read_snapshot(scope);
    state() = ClusterState(read_usage(), scope);
    state().read_at = env_.now();
    has_history_ = true;
    require_containers(state(), warnings_);
  }

  void open_snapshot(Scope& scope) {
    SnapshotFile& file = snapshot_.emplace(request_.snapshot);
    if (request_.for_edits || request_.manifests) file.forget_origins();
    if (!request_.manifests) scope = file.scope_for(scope);
    if (request_.all_namespaces) file.expect_all_namespaces(warnings_);
    if (!request_.names_history()) file.require_window(request_.history, request_.end);
  }

  void read_files() {
    files_ = load_files(
        request_,
        {cluster_ ? &*cluster_ : nullptr, snapshot_ ? &*snapshot_ : nullptr,
         [&] { return read_usage(); },
         [&](Inventory& live, const Scope& scope) { add_stored_evictions(live, scope); }},
        data_, warnings_);
    state().read_at = env_.now();
    has_history_ = files_.has_history;
    require_something_in_files(state(), request_, warnings_);
  }

  StoredObjects objects_of(Scope& scope) {
    StoredObjects objects;
    try {
      objects.inventory = request_.mirror
                              ? request_.mirror->inventory(scope, warnings_, request_.extras)
                              : cluster_->read_inventory(scope, warnings_, request_.extras);
    } catch (const Error& error) {
      std::optional<StoredObjects> stored;
      if (request_.mirror && has_store()) {
        request_.store->guard(warnings_,
                              [&] { stored = request_.store->objects(scope.namespaces); });
      }
      if (!stored) throw;
      warnings_.add_failure(fmt::format("the objects are those that the store kept at {}: {}",
                                        format_time(stored->read_at), error.what()));
      return std::move(*stored);
    }
    objects.read_at = request_.mirror ? request_.mirror->current_as_of() : env_.now();
    return objects;
  }

  void read_cluster(Scope scope) {
    if (request_.in_default_namespace) scope.namespaces = {cluster_->default_namespace()};
    StoredObjects objects = objects_of(scope);
    add_stored_evictions(objects.inventory, scope);
    state() = ClusterState(std::move(objects.inventory), scope);
    state().read_at = objects.read_at;
    const std::string& context = state().context = cluster_->context();
    if (request_.allows_empty_cluster) return;
    require_workloads(state(), context.empty() ? "" : " of the context '" + context + "'");
  }

  void read_snapshot(const Scope& scope) {
    state() = snapshot_->take_objects(scope, warnings_);
    if (state().has_objects) {
      return require_workloads(state(), " of the snapshot " + request_.snapshot);
    }
    if (request_.names_history()) {
      throw Error("the snapshot " + request_.snapshot + " has no objects to go with other history",
                  "Leave out --snapshot, or --usage and --prometheus");
    }
    has_history_ = true;
    require_containers(state(), warnings_);
  }

  void read_history() {
    History& history = state().history;
    if (request_.need == HistoryNeed::kIfAtHand &&
        (!request_.may_have_history() || state().workloads().empty())) {
      history.absent_because = kNoHistoryGiven;
      return;
    }
    const bool is_required = request_.need == HistoryNeed::kRequired && request_.may_have_history();
    has_history_ = true;
    try {
      history = fetch_history();
      rename_history(history, files_.renamed);
    } catch (const Error& error) {
      const bool may_fail = request_.prometheus && request_.allows_failed_prometheus;
      if (is_required || (request_.names_history() && !may_fail)) throw;
      history.absent_because = error.cause();
      history.source = "objects alone";
      warnings_.add(std::string("only objects were read, and no history: ") + error.what());
      if (request_.prometheus || dynamic_cast<const NoPrometheus*>(&error) == nullptr) {
        warnings_.incomplete = true;
      }
    }
    if (!is_required || !history.is_absent()) return;
    throw Error(fmt::format("{} no history: {}",
                            snapshot_ ? "the snapshot " + request_.snapshot + " holds" : "there is",
                            history.absent_because),
                "Add --prometheus URL, or a usage file with --usage");
  }

  History read_usage() const {
    return read_usage_files(request_.usage_files, request_.history_length(), request_.end,
                            warnings_, env_, request_.prometheus_options.on_usage);
  }

  History fetch_history() {
    if (!request_.usage_files.empty()) return read_usage();
    if (snapshot_ && !request_.prometheus) {
      return snapshot_->take_history(files_.live && !cluster_ ? *files_.live : state(), warnings_);
    }
    if (!request_.may_have_history()) {
      throw NoPrometheus(kNoHistoryGiven, "Add --usage, --prometheus, --snapshot or --context");
    }
    const auto candidates = [&] {
      return request_.prometheus ? std::vector{*request_.prometheus}
                                 : cluster_->find_prometheus(state().scope().namespaces, warnings_);
    };
    if (has_store()) return read_through_store(request_, env_, candidates, data_, warnings_);
    const WorkloadsToRead workloads(state());
    History history = read_prometheus(candidates(), workloads.wanted(), workloads.all(),
                                      request_.prometheus_options, warnings_);
    data_.reached_prometheus = true;
    return history;
  }

  Request request_;
  const Env& env_;
  Warnings& warnings_;
  std::optional<Cluster> cluster_;
  std::optional<SnapshotFile> snapshot_;
  LoadedFiles files_;
  Dataset data_;
  bool has_history_ = false;
};

}  // namespace

Request Request::bound_to(const Env& env) const {
  Request bound = *this;
  if (bound.cluster) bound.cluster->env = env;
  if (bound.prometheus) bound.prometheus->env = env;
  const Timestamp until = end ? *end : env.now();
  bound.prometheus_options.window = {std::max<Timestamp>(until - history_length(), 0), until};
  return bound;
}

Dataset load(const Request& request, const Env& env, Warnings& warnings) {
  return Loader(request, env, warnings).run();
}

}  // namespace snug
