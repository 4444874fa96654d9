#pragma once

#include <optional>
#include <string>

#include "cluster/cluster_state.h"
#include "cluster/snapshot/snapshot.h"

namespace snug {

// A snapshot as a source. Each part can be taken once, and brings the warnings that reading it gave
// at the time. Asking for what it does not hold throws Error.
class SnapshotFile {
 public:
  explicit SnapshotFile(std::string path);

  // Whatever `asked` leaves open is as it was when the snapshot was taken.
  Scope scope_for(Scope asked) const;
  // For -A: warns if only some namespaces are held.
  void expect_all_namespaces(Warnings& warnings) const;
  // Summaries cannot be cut to another window, so each of these that is set must match.
  void require_window(std::optional<Seconds> length, std::optional<Timestamp> end) const;

  // Makes its objects like those of a cluster, so that no edit goes to the files they came from.
  void forget_origins();
  // It has no history yet, unless that is all there is.
  ClusterState take_objects(const Scope& asked, Warnings& warnings);
  // Workloads in scope whose history was left out count as failed reads, never as having no data.
  History take_history(const ClusterState& state, Warnings& warnings);

 private:
  std::string path_;
  Snapshot held_;
};

}  // namespace snug
