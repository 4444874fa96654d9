// A chart that no release installs.

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/helm/chart.h"
#include "sources/helm/chart_files.h"
#include "sources/reach/reach.h"
#include "sources/reach/vendored.h"
#include "sources/read/documents.h"
#include "sources/read/excludes.h"
#include "sources/releases/rendering.h"

namespace snug {
namespace {

bool is_library(const std::string& chart) {
  const std::string file = path_in(chart, "Chart.yaml");
  return is_file(file) && parse_yaml(text_if_small(file), file)["type"].text() == "library";
}

// Such as values-prod.yaml, prod.values.yaml, values/prod.yaml or envs/prod/values.yaml.
std::vector<std::string> environment_files(const std::string& chart, const ChartFiles& files,
                                           const ManifestOptions& options) {
  std::vector<std::string> found;
  const std::string top = real_path(chart);
  for (const std::string& real : files.real_files) {
    if (!lies_in(real, top)) continue;
    const std::string way = real.substr(top.size() + 1);
    const std::string file = path_in(chart, way);
    if ((way.ends_with(".yaml") || way.ends_with(".yml")) && !is_example(way) &&
        (has_word(way, {"values"}) || (!contains(way, "/") && names_environment(way))) &&
        !has_word(way, {"schema", "secret", "secrets", "enc"}) && !is_excluded(file, options) &&
        !enclosing_chart(real)) {
      found.push_back(file);
    }
  }
  return found;
}

// Their numbers are the team's too, but no render shows them.
void name_those_turned_off(const ChartFiles& files, const Doc& values, ParsedInput& parsed) {
  for (const Subchart& subchart : files.present) {
    const std::string listing = path_in(subchart.folder, "Chart.yaml");
    const std::string folder = real_path(subchart.folder);
    const auto makes_pods = [&](const std::string& file) {
      return lies_in(file, folder) && contains(text_if_small(file), "containers:");
    };
    if (subchart.folder.empty() || !subchart.is_turned_off(values) ||
        !why_not_own(real_path(listing)).empty() ||
        std::ranges::none_of(files.real_files, makes_pods)) {
      continue;
    }
    parsed.parts.push_back(
        {.type = InputRecord::Type::kHelm,
         .name = printable(subchart.folder),
         .origin = {printable(listing)},
         .status = InputRecord::Status::kUnread,
         .reason = "The values of its parent turn this subchart off.",
         .next_step = fmt::format("To read it, add --set {}=true.",
                                  printable(text_of(subchart.conditions.front())))});
  }
}

ParsedInput read_with_flags(const Input& input, const ChartFiles& files,
                            const ManifestOptions& options) {
  Release release = release_of_chart(input.path, options);
  for (const std::string& file : options.values) {
    if (is_file(file)) release.add_values_file(file, options);
  }
  const Doc values = values_with_defaults(release, options);
  const std::vector<Subchart> absent = needed_subcharts(files, values);
  ParsedInput parsed;
  try {
    parsed = read_chart({input.path, options.release, options.ns, options.values},
                        context_for(input.path, options).bundle, options);
    name_those_turned_off(files, values, parsed);
    add_absent_subcharts(release, absent, options, parsed);
  } catch (const Error& error) {
    // The user who names a chart is told so, unless it only lacks its dependencies.
    if (absent.empty() && (input.named || is_chart_broken(error.cause()))) throw;
    fall_back_on_values(release, absent, error, options, parsed);
    if (!release.layers.empty()) parsed.releases.push_back(std::move(release));
  }
  return parsed;
}

}  // namespace

ParsedInput read_chart_input(const Input& input, const ManifestOptions& options) {
  const ChartFiles files(input.path, options);
  if (is_library(input.path)) return {};
  std::vector<std::string> environments;
  if (!input.named && options.values.empty() && options.release.empty()) {
    environments = environment_files(input.path, files, options);
  }
  // With a file for each environment, the defaults alone are deployed nowhere.
  const bool is_all_covered = std::ranges::count_if(environments, [](const std::string& file) {
                                return names_environment(last_name_of(file));
                              }) > 1;
  ParsedInput parsed = is_all_covered ? ParsedInput() : read_with_flags(input, files, options);
  if (!is_all_covered) parsed.files = files.real_files;
  for (const std::string& file : options.values) parsed.files.insert(real_path(file));
  for (const std::string& file : environments) {
    Release& release = parsed.releases.emplace_back(release_of_chart(input.path, options));
    release.declared_as = "values";
    release.meta.origin = {printable(file)};
    release.add_values_file(file, options);
  }
  return parsed;
}

}  // namespace snug
