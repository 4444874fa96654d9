#pragma once

#include <string>
#include <vector>

#include "base/doc.h"
#include "sources/read/manifests.h"

namespace snug {

// An entry of `helmCharts`, and its chart.
struct InflatedChart {
  Doc entry;
  std::string file;    // Of the kustomization.
  std::string folder;  // Of the chart. Empty if it is not at hand, and the entry is left out.
};

// A kustomization, without what kustomize would have to fetch or run.
struct OfflineKustomization {
  Doc doc;
  std::vector<std::string> remotes;  // What was left out: "the remote base …"
  std::vector<std::string> plugins;  // "the plugin …"
  std::vector<InflatedChart> charts;
};

// With --pull it keeps what is remote. Each chart that is at hand must be put at `chart_home`.
OfflineKustomization offline(const Doc& doc, const std::string& file,
                             const ManifestOptions& options);

// Below the kustomization's folder.
std::string chart_home(const InflatedChart& chart);

}  // namespace snug
