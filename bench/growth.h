#pragma once

namespace snug::testbed {

// Gives the CPU time of `fix` and `check` on files of several shapes, over that for a tenth of the
// objects. The largest shapes have `workloads` of them.
void benchmark_growth(int workloads, int runs);

}  // namespace snug::testbed
