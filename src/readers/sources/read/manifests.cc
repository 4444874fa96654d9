#include "sources/read/manifests.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/parallel.h"
#include "sources/gitops/workloads.h"
#include "sources/plain/plain_file.h"
#include "sources/read/namespaces.h"
#include "sources/read/render.h"

namespace snug {
namespace {

ParsedInput read_input(const Input& input, const ManifestOptions& options) {
  try {
    if (input.kind == Input::Kind::kChart) return read_chart(input.path, options);
    if (input.kind == Input::Kind::kKustomization) return build_kustomization(input.path, options);
    return read_plain_file(input, options);
  } catch (const Error& error) {
    ParsedInput nothing;
    nothing.warnings.add_failure(error.what());
    return nothing;
  }
}

bool is_chart(const Input& input) { return input.kind == Input::Kind::kChart; }

bool has_chart_flags(const ManifestOptions& options) {
  return !options.values.empty() || !options.release.empty();
}

// One for each input. Those of charts are empty, since a release may have values for them.
std::vector<ParsedInput> read_all_but_charts(std::span<const Input> inputs,
                                             const ManifestOptions& options) {
  std::vector<ParsedInput> parts(inputs.size());
  parallel_for(inputs.size(), core_count(), [&](std::size_t index) {
    if (!is_chart(inputs[index])) parts[index] = read_input(inputs[index], options);
  });
  return parts;
}

std::vector<InlineRelease> take_releases(std::span<ParsedInput> parts,
                                         std::span<const Input> inputs,
                                         const ManifestOptions& options, Warnings& warnings) {
  ParsedInput all;
  for (ParsedInput& parsed : parts) {
    all.absorb({.releases = std::exchange(parsed.releases, {}),
                .release_helpers = std::exchange(parsed.release_helpers, {})});
  }
  // With --values or --release, the charts are rendered as the flags say.
  if (has_chart_flags(options)) return std::move(all.releases);
  std::vector<std::string> charts;
  for (const Input& input : inputs) {
    if (is_chart(input)) charts.push_back(input.path);
  }
  locate_releases(all.releases, charts, all.release_helpers, warnings);
  return std::move(all.releases);
}

}  // namespace

Inventory read_manifests(const ManifestOptions& options, Warnings& warnings, SourceDoubts* doubts) {
  const std::vector<Input> inputs = find_inputs(options.paths, warnings);
  if (has_chart_flags(options) && std::ranges::none_of(inputs, is_chart)) {
    throw Error("--values and --release are for a Helm chart, and -f names none",
                "Give the folder that holds Chart.yaml, or leave them out");
  }
  std::vector<ParsedInput> parts = read_all_but_charts(inputs, options);
  std::vector<InlineRelease> releases = take_releases(parts, inputs, options, warnings);
  std::set<std::string> installed;
  for (const InlineRelease& release : releases) installed.insert(real_path(release.chart));
  std::set<std::string> given;
  for (const Input& input : inputs) {
    if (is_chart(input)) given.insert(real_path(input.path));
  }

  parts.resize(inputs.size() + releases.size());
  parallel_for(parts.size(), core_count(), [&](std::size_t index) {
    if (index < inputs.size()) {
      const Input& input = inputs[index];
      if (!is_chart(input) || installed.contains(real_path(input.path))) return;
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
  place_with_workloads(whole.inventory, whole.inventory, whole.doubts.unplaced);
  std::erase_if(whole.doubts.unplaced,
                [&](const WorkloadKey& key) { return key.ns != options.ns; });
  if (doubts != nullptr) *doubts = std::move(whole.doubts);
  return std::move(whole.inventory);
}

std::vector<InlineRelease> find_releases(const ManifestOptions& options) {
  Warnings already_given;
  std::vector<Input> inputs = find_inputs(options.paths, already_given);
  // A pipe can be read only once.
  std::erase_if(inputs,
                [](const Input& one) { return !is_file(one.path) && !is_folder(one.path); });
  std::vector<ParsedInput> parts = read_all_but_charts(inputs, options);
  return take_releases(parts, inputs, options, already_given);
}

}  // namespace snug
