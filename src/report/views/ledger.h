#pragma once

#include "cluster/cluster_state.h"
#include "cost/money.h"
#include "report/report.h"

namespace snug {

// Whether either section would have anything for these workloads.
bool has_resizes(const ClusterState& state);

// Where pods and their template differ, and the ledger.
std::vector<Section> resizes_sections(AdviceRows rows, const ClusterState& state,
                                      const std::string& currency);
Doc drift_document(AdviceRows rows, const ClusterState& state);
Doc ledger_document(AdviceRows rows, const ClusterState& state);

}  // namespace snug
