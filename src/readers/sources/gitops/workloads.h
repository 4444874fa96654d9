#pragma once

#include <span>

#include "sources/gitops/blocks.h"
#include "sources/read/parsed_input.h"

namespace snug {

// What the release's chart renders with its values. If that fails, this says so and clears `chart`.
ParsedInput render_release(InlineRelease& release, const ManifestOptions& options);

// For each release with no chart, adds workloads that stand for its blocks. A block that matches a
// container of the usage takes that container's names, and so gets its history.
void add_block_workloads(std::span<const InlineRelease> releases, const ManifestOptions& options,
                         ParsedInput& parsed);

// Whether the container of such a workload stands for this block.
bool stands_for(const Meta& workload, const std::string& container, const InlineBlock& block);

}  // namespace snug
