#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/neighbours.h"
#include "sources/gitops/release.h"

namespace snug {
namespace {

struct GivenChart {
  std::string path;
  std::string name;
  std::string version;
};

GivenChart chart_at(const std::string& path) {
  if (is_folder(path)) {
    const std::string file = path_in(path, "Chart.yaml");
    try {
      const Doc chart = parse_yaml(read_text(file), file);
      return {path, chart["name"].text(), chart["version"].text()};
    } catch (const Error&) {
      return {path};  // Rendering it reports the fault.
    }
  }
  // Helm names an archive NAME-VERSION.tgz.
  std::string stem = last_name_of(path);
  stem.resize(stem.rfind('.'));
  const std::size_t dash = stem.rfind('-', stem.find('.'));
  if (!contains(stem, ".") || dash == std::string::npos) return {path, stem};
  return {path, stem.substr(0, dash), stem.substr(dash + 1)};
}

std::string_view without_v(std::string_view version) {
  return version.substr(version.starts_with('v') ? 1 : 0);
}

bool is_exact(std::string_view version) {
  const std::vector<std::string_view> parts = split(without_v(version), '.');
  return parts.size() == 3 && std::ranges::all_of(parts, is_digits);
}

// Without a `.git` to mark the checkout's root, any folder above may be it.
std::vector<std::string> possible_roots(const InlineRelease& release) {
  std::vector<std::string> folders = folders_above(release.meta.origin.file);
  if (!is_file(release.meta.origin.file) || folders.empty()) return {};
  const std::string mark = path_in(folders.back(), ".git");
  return is_folder(mark) || is_file(mark) ? std::vector{folders.back()} : folders;
}

bool is_inside(const std::string& path, const std::string& folder) {
  return (real_path(path) + "/").starts_with(real_path(folder) + "/");
}

// The path to `relative`, if the checkout has the file `relative/inside`. Else empty.
std::string in_checkout(const InlineRelease& release, const std::string& relative,
                        const std::string& inside = ".") {
  for (const std::string& root : possible_roots(release)) {
    std::string path = path_in(root, "./" + relative);
    if (is_file(path_in(path, inside)) && is_inside(path, root)) return path;
  }
  return "";
}

// Null if there is none. Of several, the nearest.
const Doc* object_for(const InlineRelease& release, const Doc& reference,
                      std::span<const ReleaseReference> references) {
  const ReleaseReference* best = nullptr;
  const std::string& ns = reference["namespace"].text();
  for (const ReleaseReference& one : references) {
    if (one.meta.kind != reference["kind"].text() || one.meta.name != reference["name"].text() ||
        one.meta.ns != (ns.empty() ? release.meta.ns : ns)) {
      continue;
    }
    if (best == nullptr || nearness(one.meta, release.meta) > nearness(best->meta, release.meta)) {
      best = &one;
    }
  }
  return best != nullptr ? &best->object : nullptr;
}

void follow_chart_ref(InlineRelease& release, std::span<const ReleaseReference> references) {
  const Doc* source = object_for(release, release.object.at_path("spec.chartRef"), references);
  if (source == nullptr) return;
  const Doc& spec = (*source)["spec"];
  const bool is_oci = spec["chart"].is_null();
  release.chart_name = last_name_of(spec[is_oci ? "url" : "chart"].text());
  release.chart_version = spec.at_path(is_oci ? "ref.tag" : "version").text();
}

void find_chart(InlineRelease& release, std::span<const GivenChart> charts, Warnings& warnings) {
  if (!release.chart_path.empty()) {
    release.chart = in_checkout(release, release.chart_path, "Chart.yaml");
    release.chart_name = last_name_of(path_in(".", release.chart_path));
    // A bare path elsewhere need not be a chart at all.
    const Path helm(release.field.begin(), release.field.end() - 1);
    if (!release.chart.empty() || find_at(release.object, helm) == nullptr) return;
  }
  std::vector<const GivenChart*> named;
  for (const GivenChart& chart : charts) {
    if (!chart.name.empty() && chart.name == release.chart_name) named.push_back(&chart);
  }
  const auto is_other_version = [&](const GivenChart* chart) {
    return without_v(chart->version) != without_v(release.chart_version);
  };
  if (!std::ranges::all_of(named, is_other_version)) std::erase_if(named, is_other_version);
  if (named.size() > 1) {
    warnings.add(fmt::format("both {} and {} could be the chart of {}. Give only one with -f.",
                             printable(named[0]->path), printable(named[1]->path),
                             release.subject()));
  }
  if (named.size() != 1) return;
  release.chart = named[0]->path;
  if (is_exact(release.chart_version) && is_other_version(named[0])) {
    release.unread_values = "version " + release.chart_version + " of its chart";
    warnings.add(fmt::format("{} installs version {} of its chart, and {} is version {}.",
                             release.subject(), release.chart_version, printable(release.chart),
                             excerpt(named[0]->version)));
  }
}

// Empty if it is not at hand.
std::string find_value_file(const InlineRelease& release, const std::string& name) {
  if (name.starts_with('$')) {
    return contains(name, "/") ? in_checkout(release, name.substr(name.find('/'))) : "";
  }
  const bool is_in_repository = !release.chart_path.empty();
  if (is_in_repository && (release.is_flux() || name.starts_with('/'))) {
    return in_checkout(release, name);
  }
  std::string path = path_in(release.chart, name);
  if (is_file(path) && is_inside(path, release.chart)) return path;
  return is_in_repository ? in_checkout(release, release.chart_path + "/" + name) : "";
}

void read_lower_values(InlineRelease& release, std::span<const ReleaseReference> references) {
  const auto add_layer = [&](const std::string& source, const auto& read) {
    try {
      release.lower_values.push_back(parse_yaml(read(), source));
    } catch (const Error& error) {
      release.unread.push_back(error.cause());
      release.unread_values = source;
    }
  };
  for (const std::string& name : release.value_files) {
    if (const std::string file = find_value_file(release, name); !file.empty()) {
      add_layer(file, [&] { return read_text(file); });
    } else {
      // An address may hold a password.
      release.unread.push_back("the file " +
                               excerpt(contains(name, "://") ? "at an address" : name));
      release.unread_values = release.unread.back();
    }
  }
  for (const Doc& from : release.object.at_path("spec.valuesFrom")) {
    const std::string source = excerpt("the " + from["kind"].text() + " " + from["name"].text());
    const Doc* map = object_for(release, from, references);
    const std::string key = from["valuesKey"].is_null() ? "values.yaml" : from["valuesKey"].text();
    const Doc* text = map != nullptr ? (*map)["data"].find(key) : nullptr;
    if (text != nullptr && from["targetPath"].is_null()) {
      add_layer(source, [&] { return text->text(); });
    } else {
      release.unread.push_back(source);
      if (from["targetPath"].is_null()) release.unread_values = source;
    }
  }
}

}  // namespace

void locate_releases(std::vector<InlineRelease>& releases, std::span<const std::string> charts,
                     std::span<const ReleaseReference> references, Warnings& warnings) {
  if (releases.empty()) return;
  std::vector<GivenChart> given;
  for (const std::string& path : charts) given.push_back(chart_at(path));
  for (InlineRelease& release : releases) {
    if (release.meta.kind == "ApplicationSet" || !release.unreadable.empty()) continue;
    follow_chart_ref(release, references);
    find_chart(release, given, warnings);
    if (!release.chart.empty()) read_lower_values(release, references);
  }
}

}  // namespace snug
