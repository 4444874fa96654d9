#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster_state.h"
#include "report/report.h"

namespace snug {

struct ReportPart {
  std::string command;
  std::optional<Report> report;
  std::string absent_because;  // A part that is left out may still give keys.
};

// Several commands' reports on one ClusterState as one: their sections, in a chapter each, all
// their keys, `left_out[]` and a summary.
Report overview_report(std::vector<ReportPart> parts, const ClusterState& state);

}  // namespace snug
