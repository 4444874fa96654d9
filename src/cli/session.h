#pragma once

#include <map>
#include <optional>
#include <set>

#include "cli/parse.h"
#include "cli/sources.h"
#include "cluster/cluster_state.h"
#include "cluster/snapshot/snapshot_file.h"
#include "config/policy.h"

namespace snug {

// The reading itself worked.
struct NoWorkloads : Error {
  using Error::Error;
};

// One run of a command. It reads what the command asks for, once, from wherever the flags say, so
// that no command knows where its ClusterState comes from.
class Session {
 public:
  // Checks the flags and reads only the policy. Throws Error.
  Session(const Invocation& invocation, Warnings& warnings);
  Session(Invocation invocation, Sources sources, Warnings& warnings);

  const Flags& flags() const { return invocation_.flags; }
  const std::vector<std::string>& operands() const { return invocation_.operands; }
  const Scope& scope() const { return sources_.scope; }
  // With no paths if -f was not given.
  ManifestOptions manifests() const;
  // The policy file with the flags laid over it; the defaults for a command with no --policy.
  const Policy& policy() const { return policy_; }
  const Settings& settings() const { return policy_.sizing; }
  Warnings& warnings() { return warnings_; }

  bool on_sample() const { return invocation_.on_sample; }

  // Once objects are read: null if no cluster was contacted.
  Cluster* cluster() { return cluster_ ? &*cluster_ : nullptr; }

  // A cluster's namespace with no workloads yet is then no error.
  void allow_no_workloads() { needs_workloads_ = false; }
  // In place of what the flags say, before anything is read. It is for a command that judges whole
  // pools, so files are then not given the nodes of a cluster, whose other pods they lack.
  void set_scope(Scope scope);

  // Each throws Error if nothing is in scope. To files, a cluster or a snapshot adds what only
  // running objects show, and the workloads that they deploy through an operator, Argo CD or Flux.
  const ClusterState& objects() { return read_objects(); }
  const ClusterState& objects_with_history();
  // Where no flag names the history and none is found, it warns, and the history is absent.
  const ClusterState& objects_with_any_history();
  // For rules, which can do without history. It is read if a flag names a source of it or a cluster
  // is read, and otherwise it is absent with no warning. A Prometheus that is not found in the
  // cluster is only a warning. Files may hold no workload, if they hold an autoscaler.
  const ClusterState& objects_with_optional_history();
  // The same for editing. Nothing in it has an origin that -f does not name.
  const ClusterState& objects_to_edit();
  // Once objects are read: those of the files that name no namespace.
  const std::set<WorkloadKey>& unplaced() const { return unplaced_; }
  // Once history is read: those among them that run elsewhere, and which -n to give.
  const std::map<WorkloadKey, std::string>& guessed_namespaces() const { return guessed_; }
  // Objects and any history, as the session's last act.
  Snapshot take_snapshot();
  // Frees the summaries once they are used, since the report of a large cluster is as large.
  void release_summaries();

  // The same for one of the workloads of `objects()`, and no other's history is asked for.
  const ClusterState& history_of_only(const Workload& workload);

  // Both change a default before anything is read, and yield to the flags.
  void default_to_namespace(const std::string& ns);
  void default_to_whole_files();

  // Files with no workload are then no Error.
  void allow_empty_files() { files_may_be_empty_ = true; }
  // The last --values file may then be missing, for a command that makes it.
  void allow_new_values_file() { values_may_be_new_ = true; }
  // A --prometheus that cannot be read is then a part that is missing, and no Error.
  void allow_failed_prometheus() { prometheus_may_fail_ = true; }
  // Before anything is read.
  void also_read(Extras extras) { extras_ = extras; }

  // Takes a ClusterState that is complete, in place of reading one.
  void use(ClusterState state);

 private:
  ClusterState& read_objects();
  ClusterState& read_files();
  ClusterState& read_cluster(Scope scope);
  ClusterState& read_snapshot(const Scope& scope);
  void require_something_in_files() const;
  Inventory join_with_live(Inventory written, std::multimap<WorkloadKey, Hold>& holds);
  void doubt_namespaces(ClusterState& state, const std::set<WorkloadKey>& running);
  History read_history(const ClusterState& state);
  History fetch_history(const ClusterState& state);

  Invocation invocation_;
  Warnings& warnings_;
  Sources sources_;
  Policy policy_;
  Extras extras_;
  std::optional<Cluster> cluster_;
  std::optional<SnapshotFile> snapshot_;
  std::optional<ClusterState> state_;
  std::optional<ClusterState> live_;  // What files were joined with.
  std::map<WorkloadKey, WorkloadKey> renamed_;
  std::set<WorkloadKey> unplaced_;
  std::map<WorkloadKey, std::string> guessed_;
  bool has_history_ = false;
  bool judges_pools_ = false;
  bool edits_ = false;
  bool needs_workloads_ = true;
  bool autoscalers_suffice_ = false;
  bool files_may_be_empty_ = false;
  bool values_may_be_new_ = false;
  bool prometheus_may_fail_ = false;
};

}  // namespace snug
