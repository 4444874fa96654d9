#include "sources/helm/helm_patcher.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/helm/values.h"
#include "sources/read/inputs.h"

namespace snug {
namespace {

bool claims(const Change& change, const PatchInput& /*input*/) {
  if (change.object == nullptr || change.object->bundle.empty()) return false;
  const std::string& bundle = change.object->bundle;
  return bundle.ends_with(".tgz") || is_chart_folder(bundle);
}

// Each document of a values file lies over the one before.
void add_layers(const std::string& text, const std::string& file, std::vector<Doc>& layers) {
  parse_yaml_documents(text, file, [&](Doc layer) {
    if (!layer.is_null()) layers.push_back(std::move(layer));
  });
}

// As the user spelled them, by their real paths.
std::map<std::string, std::string> charts_in(const ManifestOptions& sources) {
  Warnings told_before;
  std::map<std::string, std::string> charts;
  for (const Input& input : find_inputs(sources.paths, told_before)) {
    if (input.kind == Input::Kind::kChart) charts[real_path(input.path)] = input.path;
  }
  return charts;
}

std::string file_to_edit(const std::string& chart, const ManifestOptions& sources) {
  const auto is_remote = [](const std::string& file) { return contains(file, "://"); };
  if (std::ranges::any_of(sources.values, is_remote)) {
    throw Error("a --values file is a URL", "Save it as a file first");
  }
  if (!sources.values.empty()) return sources.values.back();
  if (is_folder(chart)) return path_in(chart, "values.yaml");
  throw Error(printable(chart) + " is an archive, which snug does not edit",
              "Name a file with --values; it need not exist yet");
}

std::vector<ChangeOutcome> edit_file(std::span<const Change* const> changes,
                                     const ManifestOptions& sources, Drafts& drafts) {
  const std::map<std::string, std::string> charts = charts_in(sources);
  const std::string& bundle = changes.front()->object->bundle;
  ChartRelease release{.chart = charts.contains(bundle) ? charts.at(bundle) : bundle,
                       .name = sources.release,
                       .ns = sources.ns,
                       .declared_kinds = sources.declared_kinds};
  const std::string file = file_to_edit(release.chart, sources);
  release.edits_defaults = real_path(file) == real_path(path_in(bundle, "values.yaml"));
  for (const auto& [real, chart] : charts) {
    if (real != bundle && !sources.values.empty()) release.other_charts.push_back(chart);
  }
  for (std::size_t at = 0; at + 1 < sources.values.size(); ++at) {
    add_layers(read_text(sources.values[at]), sources.values[at], release.lower_values);
  }
  std::vector<Doc> own;
  add_layers(drafts.text(file), file, own);
  if (own.empty()) own.emplace_back();
  release.lower_values.insert(release.lower_values.end(), own.begin(), own.end() - 1);

  EditedValues made = edit_chart_values(release, own.back(), changes);
  std::size_t seen = 0;
  drafts.edit_documents(file, [&](Doc& document) {
    if (++seen == own.size()) document = made.values;
  });
  for (ChangeOutcome& outcome : made.outcomes) {
    if (outcome.state == ChangeOutcome::State::kEdited) outcome.file = printable(file);
  }
  return made.outcomes;
}

std::vector<ChangeOutcome> apply(std::span<const Change* const> changes, const PatchInput& input,
                                 Drafts& drafts) {
  // All charts get the same --values, so they are edited as one.
  std::map<std::string, std::vector<std::size_t>> by_file;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    by_file[input.sources.values.empty() ? changes[at]->object->bundle : ""].push_back(at);
  }
  std::vector<ChangeOutcome> outcomes(changes.size());
  for (const auto& [chart, places] : by_file) {
    std::vector<const Change*> own;
    for (const std::size_t at : places) own.push_back(changes[at]);
    std::vector<ChangeOutcome> made;
    try {
      made = edit_file(own, input.sources, drafts);
    } catch (const Error& error) {
      made.assign(own.size(), left_because(error));
    }
    for (std::size_t at = 0; at < places.size(); ++at) outcomes[places[at]] = std::move(made[at]);
  }
  return outcomes;
}

}  // namespace

Patcher helm_patcher() { return {claims, apply}; }

}  // namespace snug
