#pragma once

namespace snug::testbed {

// Times `snug check` and `kubectl label --local` on generated files. It needs no server.
void benchmark_manifests(int workloads, int runs);

}  // namespace snug::testbed
