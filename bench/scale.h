#pragma once

namespace snug::testbed {

// Times `snug recommend` on real servers with a fleet of `workloads`, and then of ten times that.
void benchmark_tenfold(int workloads, int days, int runs);

// Measures the memory of `recommend` and `report` on a generated cluster.
void benchmark_giant(int workloads, int dead_pods);
// The same for the service.
void benchmark_giant_service(int workloads, int dead_pods);

}  // namespace snug::testbed
