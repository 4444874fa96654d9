#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kube/workload.h"
#include "sources/gitops/release.h"

// What can be known of a release without its chart.
namespace snug {

// A `resources` block in inline values.
struct InlineBlock {
  Path path;                       // In the values.
  std::vector<std::string> names;  // Those on the way that could name a workload or a container.
  Container container;             // Named by the path.
};

// Those that set CPU or memory, in parts that are not turned off.
std::vector<InlineBlock> find_blocks(const InlineRelease& release);

// A container that the release runs.
struct ReleasedContainer {
  WorkloadKey workload;
  std::string name;
  std::optional<Resources> written;  // Unknown for one from a usage file.
};

// For each block, the index of the container that it sizes, if that is beyond doubt.
std::vector<std::optional<std::size_t>> match_blocks(const InlineRelease& release,
                                                     std::span<const InlineBlock> blocks,
                                                     std::span<const ReleasedContainer> containers);

// The name that the release's workloads start with, for a workload that has it. Else empty.
std::string_view release_prefix_of(const InlineRelease& release, std::string_view workload);

}  // namespace snug
