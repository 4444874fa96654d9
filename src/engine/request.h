#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "cluster/api/cluster.h"
#include "cluster/cluster_state.h"
#include "history/prometheus/history.h"
#include "sources/read/manifests.h"

namespace snug {

class Mirror;
class Store;

// How much a caller needs history.
enum class HistoryNeed : std::uint8_t {
  kNone,
  kIfAtHand,  // It is read if a source of it is named or a cluster is read.
  kWanted,    // The same, and its absence is a warning.
  kRequired,  // Its absence is an Error, unless files alone are read.
};

// What to read, and from where.
struct Request {
  Scope scope;
  bool in_default_namespace = false;  // The cluster's context picks the namespace.

  // Objects. With none of these, the containers of the usage files stand in for them.
  std::optional<ClusterOptions> cluster;
  std::shared_ptr<Mirror> mirror;  // Of that cluster. It gives the objects in place of a list.
  std::optional<ManifestOptions> manifests;  // They outrank the objects of a cluster or snapshot.
  std::string snapshot;         // Supplies whichever of objects and history nothing else does.
  std::optional<Scope> sample;  // The demo's cluster, in place of all else.
  Extras extras;
  std::vector<std::string> claimed_managers;

  // History.
  std::vector<std::string> usage_files;
  std::optional<Endpoint> prometheus;    // Nothing to find it in the cluster.
  PrometheusOptions prometheus_options;  // Its window is set when it is read.
  std::shared_ptr<Store> store;          // Keeps what Prometheus gave. May be null.
  std::optional<Seconds> history;        // Nothing for `default_history`, or a snapshot's own.
  Seconds default_history = 14 * kDay;
  std::optional<Timestamp> end;  // Nothing for the clock's time, or a file's last sample.
  HistoryNeed need = HistoryNeed::kRequired;
  // Sees the objects before the long read of their history. It may narrow them, throw Error, or
  // return false to do without.
  std::function<bool(ClusterState&, const Warnings&)> before_history;

  bool all_namespaces = false;  // A snapshot that holds only some is then warned of.
  // Whole pools are judged, so files are not given the nodes of a cluster, whose pods they lack.
  bool for_pools = false;
  // For rules, the `resources` in a release's values are workloads, and an autoscaler is enough.
  bool for_rules = false;
  // Nothing then has an origin outside `manifests`, and the last values file may be a new one.
  bool for_edits = false;
  bool allows_empty_cluster = false;
  bool allows_empty_files = false;
  bool allows_failed_prometheus = false;  // One that is named and fails is then a missing part.
  bool asks_admission_version = false;
  bool keeps_minutes = false;  // For a replay. A snapshot and a store have none to give.

  bool names_history() const { return prometheus || !usage_files.empty(); }
  bool may_have_history() const { return names_history() || cluster || !snapshot.empty(); }
  bool reads_prometheus() const {
    return !sample && usage_files.empty() && (prometheus || (cluster && snapshot.empty()));
  }
  Seconds history_length() const { return history.value_or(default_history); }

  // A copy whose servers use `env`, and whose window is fixed by its clock.
  Request bound_to(const Env& env) const;
};

}  // namespace snug
