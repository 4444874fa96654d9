#pragma once

#include <map>
#include <string>
#include <vector>

#include "demo/tables.h"
#include "history/busiest.h"

namespace snug::demo {

// One pod, from its creation to its end.
struct Life {
  std::string name;
  std::string owner;  // The name of its ReplicaSet or Job, or else of the workload.
  int replica = 0;
  Timestamp from = 0;
  Timestamp to = 0;                                     // kEnd if it still runs.
  std::map<std::string, std::vector<Timestamp>> kills;  // By container.
};

// Plays a workload's week, adds its containers to `history`, and gives its pods, oldest first for
// each replica.
std::vector<Life> simulate(const WorkloadRow& row, History& history, const OnPodUsage& on_usage);

}  // namespace snug::demo
