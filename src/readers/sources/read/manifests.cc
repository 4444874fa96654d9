#include "sources/read/manifests.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/parallel.h"
#include "sources/gitops/blocks.h"
#include "sources/read/parsed_input.h"
#include "sources/read/source_tree.h"

namespace snug {
namespace {

ParsedInput read_input(const Input& input, const ManifestOptions& options) {
  try {
    return input.kind->read(input, options);
  } catch (const Error& error) {
    ParsedInput nothing;
    nothing.warnings.add_failure(error.what());
    return nothing;
  }
}

bool is_chart_input(const Input& input) { return input.kind == &kHelmSource; }

bool has_chart_flags(const ManifestOptions& options) {
  return !options.values.empty() || !options.release.empty();
}

// One for each input. Those of charts are empty, since a release may have values for them.
std::vector<ParsedInput> read_all_but_charts(std::span<const Input> inputs,
                                             const ManifestOptions& options) {
  std::vector<ParsedInput> parts(inputs.size());
  parallel_for(inputs.size(), core_count(), [&](std::size_t index) {
    if (!is_chart_input(inputs[index])) parts[index] = read_input(inputs[index], options);
  });
  return parts;
}

std::vector<InlineRelease> take_releases(std::span<ParsedInput> parts,
                                         std::span<const Input> inputs,
                                         const ManifestOptions& options, Warnings& warnings) {
  ParsedInput all;
  for (ParsedInput& parsed : parts) {
    all.absorb({.releases = std::exchange(parsed.releases, {}),
                .release_references = std::exchange(parsed.release_references, {})});
  }
  // With --values or --release, the charts are rendered as the flags say.
  if (has_chart_flags(options)) return std::move(all.releases);
  locate_releases(all.releases, paths_of(kHelmSource, inputs), all.release_references, warnings);
  return std::move(all.releases);
}

}  // namespace

Inventory read_manifests(const ManifestOptions& options, Warnings& warnings,
                         SourceUnknowns* unknowns) {
  const std::vector<Input> inputs = find_inputs(options.paths, warnings);
  if (has_chart_flags(options) && std::ranges::none_of(inputs, is_chart_input)) {
    throw Error("--values and --release are for a Helm chart, and -f names none",
                "Give the folder that holds Chart.yaml, or leave them out");
  }
  std::vector<ParsedInput> parts = read_all_but_charts(inputs, options);
  std::vector<InlineRelease> releases = take_releases(parts, inputs, options, warnings);
  std::set<std::string> installed;
  for (const InlineRelease& release : releases) installed.insert(real_path(release.chart));
  std::set<std::string> given;
  for (const std::string& chart : paths_of(kHelmSource, inputs)) given.insert(real_path(chart));

  parts.resize(inputs.size() + releases.size());
  parallel_for(parts.size(), core_count(), [&](std::size_t index) {
    if (index < inputs.size()) {
      const Input& input = inputs[index];
      if (!is_chart_input(input) || installed.contains(real_path(input.path))) return;
      parts[index] = read_input(input, options);
    } else if (InlineRelease& release = releases[index - inputs.size()]; !release.chart.empty()) {
      const bool is_given = given.contains(real_path(release.chart));
      parts[index] = render_release(release, options);
      if (!is_given) parts[index].warnings.incomplete = false;
    }
  });
  ParsedInput whole;
  for (ParsedInput& parsed : parts) whole.absorb(std::move(parsed));
  if (options.inline_blocks) add_block_workloads(releases, options, whole);
  warnings.absorb(whole.warnings);
  place_with_workloads(whole.inventory, whole.inventory, whole.unknowns.unplaced);
  std::erase_if(whole.unknowns.unplaced,
                [&](const WorkloadKey& key) { return key.ns != options.ns; });
  if (unknowns != nullptr) *unknowns = std::move(whole.unknowns);
  return std::move(whole.inventory);
}

const std::vector<InlineRelease>& SourceTree::releases() const {
  if (releases_) return *releases_;
  std::vector<Input> stored = inputs();
  // A pipe can be read only once.
  std::erase_if(stored,
                [](const Input& one) { return !is_file(one.path) && !is_folder(one.path); });
  std::vector<ParsedInput> parts = read_all_but_charts(stored, *this);
  Warnings given_before;
  return releases_.emplace(take_releases(parts, stored, *this, given_before));
}

}  // namespace snug
