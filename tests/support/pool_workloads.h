#pragma once

#include "support/pool.h"
#include "support/pool_dice.h"

namespace snug::testbed {

// The RuntimeClass of the pods that have overhead.
constexpr const char* kSandbox = "sandboxed";
constexpr PoolSize kSandboxOverhead = {.millicores = 100, .mebibytes = 120};

// CPU and memory, as a container's requests hold them.
Doc quantities(const PoolSize& size);

std::vector<PoolWorkload> generate_daemon_sets(Dice& dice, const Pool& pool);

// The pool's next workload, for about `nodes` nodes that each have `room`. Its rules name only the
// workloads before it.
PoolWorkload generate_workload(Dice& dice, const Pool& pool, const PoolSize& room, int nodes);

}  // namespace snug::testbed
