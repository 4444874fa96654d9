#include "source/files/manifests.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "source/files/plain_file.h"
#include "source/files/render.h"

namespace snug {
namespace {

Harvest read_input(const Input& input, const ManifestOptions& options) {
  try {
    if (input.kind == Input::Kind::kChart) return read_chart(input.path, options);
    if (input.kind == Input::Kind::kKustomization) return build_kustomization(input.path, options);
    return read_plain_file(input, options);
  } catch (const Error& error) {
    Harvest nothing;
    nothing.warnings.add_failure(error.what());
    return nothing;
  }
}

}  // namespace

Inventory read_manifests(const ManifestOptions& options, Warnings& warnings) {
  const std::vector<Input> inputs = find_inputs(options.paths, warnings);
  if ((!options.values.empty() || !options.release.empty()) &&
      std::ranges::count(inputs, Input::Kind::kChart, &Input::kind) == 0) {
    throw Error("--values and --release are for a Helm chart, and -f names none",
                "Give the folder that holds Chart.yaml, or leave them out");
  }
  std::vector<Harvest> harvests(inputs.size());
  parallel_for(inputs.size(), core_count(),
               [&](std::size_t index) { harvests[index] = read_input(inputs[index], options); });
  Harvest whole;
  for (Harvest& harvest : harvests) whole.absorb(std::move(harvest));
  warnings.absorb(whole.warnings);
  return std::move(whole.inventory);
}

}  // namespace snug
