#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kube/workload.h"
#include "sources/edit/patcher.h"
#include "sources/helm/chart.h"
#include "sources/read/parsed_input.h"
#include "sources/releases/release.h"

// What can be known of a release without its chart.
namespace snug {

// A `resources` block in inline values.
struct InlineBlock {
  Path path;                       // In the values.
  std::vector<std::string> names;  // Those on the way that could name a workload or a container.
  Container container;             // Named by the path.
};

// Those that set CPU or memory, in parts that are not turned off.
std::vector<InlineBlock> find_blocks(const Release& release);

// A container that the release runs.
struct ReleasedContainer {
  WorkloadKey workload;
  std::string name;
  std::optional<Resources> written;  // Unknown for one from a usage file.
};

// For each block, the index of the container that it sizes, if that is beyond doubt.
std::vector<std::optional<std::size_t>> match_blocks(const Release& release,
                                                     std::span<const InlineBlock> blocks,
                                                     std::span<const ReleasedContainer> containers);

// The name that the release's workloads start with, for a workload that has it. Else empty.
std::string_view release_prefix_of(const Release& release, std::string_view workload);

// For each release with no chart, adds workloads that stand for its blocks. A block that matches a
// container of the usage takes that container's names, and so gets its history.
void add_block_workloads(std::span<const Release> releases, const ManifestOptions& options,
                         ParsedInput& parsed);

// Whether the container of such a workload stands for this block.
bool stands_for(const Meta& workload, const std::string& container, const InlineBlock& block);

// Whether it is a live workload that this release installed.
bool runs(const Release& release, const Workload& workload);

// The release that renders the change's object, or those that may have installed a live one.
std::vector<const Release*> releases_behind(const Change& change, const SourceTree& sources);

// What may be made of a change with no chart: only a `resources` block that the values already
// have is edited.
struct BlockEdit {
  Path block;
  Resources written;
  Resources wanted;
  ChangeOutcome outcome;  // Once it is made. With the state kLeft, there is nothing to make.
};

// One for each change, in order.
std::vector<BlockEdit> plan_block_edits(const Release& release,
                                        std::span<const Change* const> changes,
                                        const PatchInput& input);

}  // namespace snug
