#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.h"

namespace snug {

// Of the section that sets the clusters side by side, and names those that are left out.
constexpr const char* kAllClustersTitle = "All clusters";

struct ClusterReport {
  std::string cluster;
  std::optional<Report> report;
  std::string absent_because;
  bool complete = true;
};

// One command's reports on several clusters as one. Entries stay apart and gain `cluster`, totals
// are summed, and `clusters[]` keeps each one's own. At least one part has a report.
Report combined_report(std::vector<ClusterReport> parts);

}  // namespace snug
