#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kube/workload.h"
#include "sources/edit/patcher.h"
#include "sources/gitops/release.h"
#include "sources/helm/chart.h"
#include "sources/read/parsed_input.h"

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

// What the release's chart renders with its values. If that fails, this says so and clears `chart`.
ParsedInput render_release(InlineRelease& release, const ManifestOptions& options);

// For each release with no chart, adds workloads that stand for its blocks. A block that matches a
// container of the usage takes that container's names, and so gets its history.
void add_block_workloads(std::span<const InlineRelease> releases, const ManifestOptions& options,
                         ParsedInput& parsed);

// Whether the container of such a workload stands for this block.
bool stands_for(const Meta& workload, const std::string& container, const InlineBlock& block);

// Whether it is a live workload that this release installed.
bool runs(const InlineRelease& release, const Workload& workload);

// Like `edit_chart_values`, for a release with no chart: only the `resources` blocks that its
// values already have are edited.
EditedValues edit_blocks(const InlineRelease& release, std::span<const Change* const> changes,
                         const PatchInput& input);

}  // namespace snug
