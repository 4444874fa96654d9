#include "sources/releases/rendering.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/os/paths.h"
#include "base/some_of.h"
#include "base/text.h"
#include "sources/helm/pull.h"
#include "sources/helm/values_layer.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

using ReadStatus = InputRecord::Status;

std::string_view without_v(std::string_view version) {
  return version.substr(version.starts_with('v') ? 1 : 0);
}

bool is_exact(std::string_view version) {
  const std::vector<std::string_view> parts = split(without_v(version), '.');
  return parts.size() == 3 && std::ranges::all_of(parts, is_digits);
}

Doc in_patch(const Doc& part, std::uint16_t patch) {
  Doc made(part.type(), part.text());
  for (const Doc& child : part) add_child(made, child.key(), in_patch(child, patch));
  made.set_line(part.line());
  made.set_patch(patch);
  return made;
}

std::vector<ValuesSource> defaults_of(const Release& release, const ManifestOptions& options) {
  const std::string file = path_in(release.chart, "values.yaml");
  const auto is_it = [&](const ValuesSource& layer) {
    return real_path(layer.file) == real_path(file);
  };
  if (release.replaces_defaults || !is_file(file) || std::ranges::any_of(release.layers, is_it)) {
    return {};
  }
  try {
    return read_values_file(file, options);
  } catch (const Error&) {
    return {};  // Helm says why.
  }
}

void take_defaults(Release& release, const ManifestOptions& options) {
  std::vector<ValuesSource> defaults = defaults_of(release, options);
  // Those of a copy of the chart are read, and never edited.
  for (ValuesSource& layer : defaults) {
    if (!release.has_own_chart) layer.write = nullptr;
  }
  release.layers.insert(release.layers.begin(), defaults.begin(), defaults.end());
  release.chart.clear();
}

void note_absent(std::span<const Subchart> absent, InputRecord& record) {
  std::set<std::string> names;
  std::string why;
  for (const Subchart& one : absent) {
    names.insert(excerpt(one.name));
    if (!one.why_absent.empty()) why = " " + sentence_of(one.why_absent);
  }
  record.fall_to(
      ReadStatus::kValuesOnly,
      fmt::format("The chart depends on {}, which is not at hand.{}", some_of(names), why),
      why.empty() ? "Add --pull." : "Run 'helm dependency build' on the chart.");
}

void pull_or_explain(Release& release, const ManifestOptions& options) {
  const bool can_pull = !release.address.name.empty() && !release.address.repository.empty();
  if (!release.chart.empty() || !release.why_no_chart.empty()) return;
  release.why_no_chart = "Its chart is not at hand.";
  release.chart_step =
      can_pull ? "Add --pull." : "Get it with 'helm pull', and give it with -f too.";
  if (!options.pulls || !can_pull) return;
  try {
    release.chart = pull_chart(release.address, options);
  } catch (const Error& error) {
    release.why_no_chart = sentence_of(error.cause());
    release.chart_step = next_step_of(error) + ".";
  }
}

void add_files_in_chart(Release& release, const ManifestOptions& options) {
  std::vector<ValuesSource> upper = std::exchange(release.layers, {});
  for (const std::string& name : std::exchange(release.files_in_chart, {})) {
    const std::string file = path_in(release.chart, "./" + name);
    if (is_folder(release.chart) && is_file(file) &&
        lies_in(real_path(file), real_path(release.chart))) {
      release.add_values_file(file, options);
    } else if (name != "values.yaml") {
      release.lacks("the file " + excerpt(name));
    }
  }
  for (ValuesSource& layer : release.layers) layer.write = nullptr;
  release.layers.insert(release.layers.end(), upper.begin(), upper.end());
}

void note_unread_parts(const Release& release, InputRecord& record) {
  if (release.unread.empty()) return;
  record.fall_to(ReadStatus::kValuesOnly,
                 fmt::format("It is rendered without {}, so what runs may differ.",
                             some_of({release.unread.begin(), release.unread.end()})),
                 "Add --context to see what runs.");
}

}  // namespace

Doc merged(std::span<const ValuesSource> layers) {
  Doc values;
  for (const ValuesSource& layer : layers) values = overlaid(values, layer.values);
  return values;
}

Doc values_with_defaults(const Release& release, const ManifestOptions& options) {
  Doc values = overlaid(merged(defaults_of(release, options)), merged(release.layers));
  for (const std::string& settings : options.sets) {
    for (const std::string_view one : split(settings, ',')) {
      const std::size_t sign = one.find('=');
      if (sign > kMaxDocDepth) continue;  // Or it has none.
      values = with_value(values, path_of_key(one.substr(0, sign)),
                          value_of_parameter(one.substr(sign + 1), false));
    }
  }
  return values;
}

void merge_values(Release& release) {
  release.values = {};
  std::vector<std::string>& files = release.context.patch_files;
  for (const ValuesSource& layer : release.layers) {
    if (layer.is_inline || layer.file.empty()) {
      release.values = overlaid(release.values, layer.values);
      continue;
    }
    files.push_back(printable(layer.file));
    release.values =
        overlaid(release.values, in_patch(layer.values, static_cast<std::uint16_t>(files.size())));
  }
}

void find_given_chart(Release& release, std::span<const ChartIdentity> charts,
                      const std::set<std::string>& given, Warnings& warnings) {
  if (!release.chart.empty() || !release.why_no_chart.empty()) return;
  std::vector<const ChartIdentity*> named;
  for (const ChartIdentity& chart : charts) {
    if (!chart.name.empty() && chart.name == release.address.name) named.push_back(&chart);
  }
  const std::string& version = release.address.version;
  const auto is_other_version = [&](const ChartIdentity* chart) {
    return without_v(chart->version) != without_v(version);
  };
  std::erase_if(named, [&](const ChartIdentity* chart) {
    // One that was only found may be a namesake, if the release says more about its own.
    const bool says_more = is_exact(version) || !release.address.repository.empty();
    return says_more && is_other_version(chart) && !given.contains(real_path(chart->path));
  });
  if (!std::ranges::all_of(named, is_other_version)) std::erase_if(named, is_other_version);
  if (named.size() > 1) {
    warnings.add(fmt::format("both {} and {} could be the chart of {}. Give only one with -f.",
                             printable(named[0]->path), printable(named[1]->path),
                             release.subject()));
  }
  if (named.size() != 1) return;
  release.chart = named[0]->path;
  if (is_exact(version) && is_other_version(named[0])) {
    release.lacks(fmt::format("version {} of its chart ({} is version {})", version,
                              printable(release.chart), excerpt(named[0]->version)));
  }
}

std::vector<Subchart> needed_subcharts(const ChartFiles& files, const Doc& values) {
  std::vector<Subchart> absent = files.absent;
  std::erase_if(absent, [&](const Subchart& one) { return one.is_turned_off(values); });
  return absent;
}

void add_absent_subcharts(const Release& release, std::span<const Subchart> absent,
                          const ManifestOptions& options, ParsedInput& parsed) {
  if (absent.empty()) return;
  note_absent(absent, parsed.record);
  Release& rest = parsed.releases.emplace_back(release);
  rest.declared_as.clear();
  take_defaults(rest, options);
  for (const Subchart& one : absent) rest.only_under.push_back(one.key);
  const Doc values = merged(rest.layers);
  for (const Path& key : rest.only_under) add_autoscalers_in(value_at(values, key), rest, parsed);
}

void fall_back_on_values(Release& release, std::span<const Subchart> absent, const Error& error,
                         const ManifestOptions& options, ParsedInput& parsed) {
  if (!absent.empty()) note_absent(absent, parsed.record);
  parsed.record.fall_to(ReadStatus::kValuesOnly, sentence_of(error.cause()),
                        next_step_of(error) + ".");
  take_defaults(release, options);
  add_autoscalers_in(merged(release.layers), release, parsed);
}

ParsedInput render_release(Release& release, bool must_render, const ManifestOptions& options) {
  ParsedInput parsed;
  if (!release.unreadable.empty()) {
    // A chart may have made them from values that it is never installed with.
    if (!release.is_template && release.context.rendered_as.empty())
      parsed.warnings.add_failure(fmt::format("for {}: {}", release.subject(), release.unreadable));
    release.chart.clear();
    parsed.record.fall_to(ReadStatus::kUnread, release.unreadable, "Mend them.");
    return parsed;
  }
  pull_or_explain(release, options);
  add_files_in_chart(release, options);
  if (release.chart.empty()) {
    parsed.record.fall_to(ReadStatus::kValuesOnly, release.why_no_chart, release.chart_step);
    add_autoscalers_in(merged(release.layers), release, parsed);
    return parsed;
  }
  const ChartFiles files(release.chart, options, release.replaces_defaults);
  const std::vector<Subchart> absent =
      needed_subcharts(files, values_with_defaults(release, options));
  try {
    const Doc values = merged(release.layers);
    if (has_open_amount(values)) {
      throw Error("a variable in its resources has no known value",
                  "Add --context to see what runs");
    }
    parsed = read_chart(
        {release.chart, release.name, release.ns, {}, {values}, release.replaces_defaults},
        release.bundle, options);
    if (release.is_unplaced) {
      for (const Controller& one : parsed.inventory.controllers) {
        if (one.meta.ns == release.ns) parsed.unknowns.unplaced.insert(key_of(one.meta));
      }
    }
    hold_for_unread_autoscaler(release, parsed);
    add_absent_subcharts(release, absent, options, parsed);
    note_unread_parts(release, parsed.record);
  } catch (const Error& error) {
    const bool has_all =
        absent.empty() && release.unread.empty() && !has_open_amount(merged(release.layers));
    if (has_all && (must_render || (release.has_own_chart && is_chart_broken(error.cause())))) {
      parsed.record.is_broken = true;
      parsed.warnings.add_failure(
          fmt::format("for {}, {}. Check that helm template takes its values.", release.subject(),
                      error.cause()));
    }
    fall_back_on_values(release, absent, error, options, parsed);
  }
  parsed.files = files.real_files;
  return parsed;
}

}  // namespace snug
