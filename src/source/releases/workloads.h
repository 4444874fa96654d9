#pragma once

#include <span>

#include "source/files/harvest.h"
#include "source/releases/blocks.h"

namespace snug {

// What the release's chart renders with its values. If that fails, this says so and clears `chart`.
Harvest render_release(InlineRelease& release, const ManifestOptions& options);

// For each release with no chart, adds workloads that stand for its blocks. A block that matches a
// container of the usage takes that container's names, and so gets its history.
void add_block_workloads(std::span<const InlineRelease> releases, const ManifestOptions& options,
                         Harvest& harvest);

// Whether the container of such a workload stands for this block.
bool stands_for(const Meta& workload, const std::string& container, const InlineBlock& block);

}  // namespace snug
