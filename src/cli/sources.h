#pragma once

#include <optional>

#include "cli/flags.h"
#include "cluster/api/cluster.h"
#include "history/prometheus/history.h"
#include "sources/read/manifests.h"

namespace snug {

// What the flags say to read. Making one checks them all, before anything is contacted.
struct Sources {
  Scope scope;
  std::optional<ClusterOptions> cluster;     // Nothing when only files are read.
  bool in_default_namespace = false;         // The cluster's context picks the namespace.
  std::optional<ManifestOptions> manifests;  // They outrank the objects of a cluster or snapshot.
  std::string snapshot;  // Supplies whichever of objects and history nothing else does.

  std::vector<std::string> usage_files;
  std::optional<Endpoint> prometheus;  // Nothing to find it in the cluster.
  PrometheusOptions prometheus_options;
  Seconds history = 0;
  std::optional<Timestamp> end;

  Warnings cautions;  // About --prometheus and its login.

  bool names_history() const { return prometheus || !usage_files.empty(); }
  bool may_have_history() const { return names_history() || cluster || !snapshot.empty(); }
};

// Throws Error for a bad value, or for flags that cannot go together.
Sources sources_from(const Flags& flags);

}  // namespace snug
