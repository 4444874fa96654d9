#pragma once

#include <string>
#include "cluster/snapshot/snapshot.h"
#include "compare/compare.h"
#include "engine/load.h"

namespace snug {

// Reads all that any command might want of the snapshot later. Throws Error.
Snapshot take_snapshot(Request request, const Env& env, Warnings& warnings);

// Compares the snapshot at `path` with what `after` reads. What the scope of `after` leaves open is
// as it was in the snapshot. Throws Error.
Rollout compare_with_snapshot(const std::string& path, Request after, const Env& env,
                              Warnings& warnings);

}  // namespace snug
