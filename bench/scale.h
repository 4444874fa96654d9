#pragma once

namespace snug::testbed {

// Times `snug recommend` on real servers with a fleet of `workloads`, and then of ten times that.
void benchmark_tenfold(int workloads, int days, int runs);

// Measures the memory of `snug recommend` on a generated cluster, without and with dead pods.
void benchmark_giant(int workloads, int dead_pods);

}  // namespace snug::testbed
