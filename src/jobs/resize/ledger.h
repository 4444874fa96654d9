#pragma once

#include "cluster/cluster_state.h"
#include "cost/money.h"
#include "history/ledger.h"

namespace snug {

// Notes any change since the last refresh, and what has followed the latest one.
void keep_score(LedgerPage& page, const Advice& row, const ClusterState& state, Timestamp now);

// Both are changes in what all its pods reserve. A saving is negative.
Total predicted_change(const LedgerEntry& entry);
Total observed_change(const LedgerEntry& entry);
Money monthly_value(const Total& change, const LedgerEntry& entry);

// How the prediction failed: "killed, put back". Empty if it has held.
std::string miss_of(const LedgerEntry& entry);

// Pods that snug has resized away from their template.
struct Drift {
  Resources size;
  int pods = 0;
};
std::vector<Drift> drift_of(const Advice& row, const ClusterState& state);
bool has_resized_pods(const Workload& workload);

}  // namespace snug
