#include "sources/helm/chart_files.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/input_guard.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/helm/chart.h"
#include "sources/helm/pull.h"
#include "sources/read/documents.h"
#include "sources/read/source_tree.h"

namespace snug {
namespace {

constexpr int kDeepestDependency = 8;
constexpr int kDeepestChartFolder = 24;

// The folder or archive in charts/ that is this dependency. Empty if there is none.
std::string held_subchart(const std::string& chart, const std::string& name) {
  if (!is_folder(path_in(chart, "charts"))) return "";
  for (const std::string& path : list_folder(path_in(chart, "charts"))) {
    if (is_folder(path) ? yaml_if_small(path_in(path, "Chart.yaml"))["name"].text() == name
                        : chart_at(path).name == name) {
      return path;
    }
  }
  return "";
}

// Helm has these built in.
bool is_standard_schema(std::string_view address) {
  if (address.ends_with('#')) address.remove_suffix(1);
  if (!address.starts_with("http://") && !address.starts_with("https://")) return false;
  constexpr std::string_view kSite = "json-schema.org/";
  address.remove_prefix(address.find("//") + 2);
  return address.starts_with(kSite) &&
         is_one_of(address.substr(kSite.size()),
                   {"schema", "draft-04/schema", "draft-06/schema", "draft-07/schema",
                    "draft/2019-09/schema", "draft/2020-12/schema"});
}

// Whether Helm may fetch something to validate values. `schema` may be a whole archive.
bool has_remote_reference(std::string_view schema) {
  // An archive within the archive, or a key that is spelt with an escape, could hide one.
  for (const std::string_view cover : {std::string_view(".tgz\0", 5), std::string_view("\\u0024"),
                                       std::string_view("\\u006"), std::string_view("\\u007")}) {
    if (contains(schema, cover)) return true;
  }
  for (const std::string_view key :
       {"\"$ref\"", "\"$dynamicRef\"", "\"$recursiveRef\"", "\"$schema\""}) {
    for (auto at = schema.find(key); at != std::string_view::npos; at = schema.find(key, at + 1)) {
      const std::string_view rest = schema.substr(schema.find('"', at + key.size()) + 1);
      const std::string_view value = rest.substr(0, rest.find('"'));
      if (!value.starts_with('#') && !is_standard_schema(value)) return true;
    }
  }
  return false;
}

Subchart subchart_of(const Doc& dependency, const Path& parent) {
  const std::string& name = dependency["name"].text();
  const std::string& alias = dependency["alias"].text();
  Subchart subchart{name, parent + Path{{alias.empty() ? name : alias}}};
  for (const std::string_view condition : split(dependency["condition"].text(), ',')) {
    if (!trim(condition).empty()) subchart.conditions.push_back(parent + path_of(trim(condition)));
  }
  return subchart;
}

}  // namespace

bool Subchart::is_turned_off(const Doc& values) const {
  for (const Path& condition : conditions) {
    const Doc& value = value_at(values, condition);
    if (value.type() == Doc::Type::kBool) return !value.is_true();
  }
  return false;
}

ChartFiles::ChartFiles(std::string chart, const ManifestOptions& options, bool replaces_defaults)
    : chart_(std::move(chart)), options_(options) {
  if (!is_folder(chart_)) {
    add_file(chart_, real_path(chart_), "");
    return;
  }
  add_files(chart_, "", 0);
  add_chart(chart_, "", {}, 0);
  // It may not exist yet.
  if (const std::string* text = options.edit_of(path_in(chart_, "values.yaml"))) {
    const std::string file = path_in(real_path(chart_), "values.yaml");
    add_file(file, real_path(file), "values.yaml");
    texts_["values.yaml"] = *text;
  }
  if (replaces_defaults) texts_["values.yaml"] = "";
}

void ChartFiles::add_file(const std::string& path, const std::string& real,
                          const std::string& relative) {
  note_input(path);
  real_files.insert(real);
  sources_[relative] = path;
  if (options_.edits().contains(real)) texts_[relative] = options_.edits().at(real);
  if (path.ends_with("values.schema.json") || path.ends_with(".tgz")) {
    has_remote_schema =
        has_remote_schema || !is_small_file(path) || has_remote_reference(text_if_small(path));
  }
}

void ChartFiles::add_files(const std::string& folder, const std::string& place, int depth) {
  if (depth > kDeepestChartFolder) return;
  try {
    const std::string real_folder = real_path(folder);
    for (const std::string& path : list_folder(folder)) {
      const std::string name = last_name_of(path);
      const std::string relative = place + name;
      std::error_code ignored;
      const std::string real =
          std::filesystem::is_symlink(path, ignored) ? real_path(path) : real_folder + "/" + name;
      if (is_file(path)) {
        add_file(path, real, relative);
      } else if (is_folder(path) && !lies_in(real_folder + "/", real)) {
        // A link to a folder above would never end.
        add_files(path, relative + "/", depth + 1);
      }
    }
  } catch (const Error&) {
    return;  // Helm says so, unless it ignores that folder.
  }
}

std::string ChartFiles::fetch(const Doc& dependency, const std::string& folder,
                              Subchart& subchart) const {
  const std::string& repository = dependency["repository"].text();
  if (repository.starts_with("file://")) {
    const std::string path = path_in(folder, repository.substr(std::string_view("file://").size()));
    const bool is_near = lies_in(real_path(path) + "/", repository_of(real_path(folder)));
    return is_near && is_chart_folder(path) ? path : "";
  }
  if (!options_.pulls || repository.empty()) return "";
  ChartAddress address{subchart.name, dependency["version"].text(), repository};
  for (const char* name : {"requirements.lock", "Chart.lock"}) {
    const Doc lock = yaml_if_small(path_in(folder, name));
    for (const Doc& locked : lock["dependencies"]) {
      if (locked["name"].text() == subchart.name) address.version = locked["version"].text();
    }
  }
  try {
    return pull_chart(address, options_);
  } catch (const Error& error) {
    subchart.why_absent = error.cause();
    return "";
  }
}

void ChartFiles::add_chart(const std::string& folder, const std::string& place, const Path& key,
                           int depth) {
  for (const char* name : {"Chart.yaml", "requirements.yaml"}) {
    Doc listing = yaml_if_small(path_in(folder, name));
    Doc kept = Doc::list();
    for (const Doc& dependency : listing["dependencies"]) {
      Subchart subchart = subchart_of(dependency, key);
      std::string path = held_subchart(folder, subchart.name);
      const std::string inner =
          place + "charts/" + last_name_of(path.empty() ? subchart.name : path) + "/";
      if (path.empty() && depth < kDeepestDependency && !contains(subchart.name, "..")) {
        path = fetch(dependency, folder, subchart);
        if (!path.empty()) add_files(path, inner, 0);
        is_assembled_ = true;
      }
      if (is_folder(path) && depth < kDeepestDependency) {
        subchart.folder = path;
        add_chart(path, inner, subchart.key, depth + 1);
      }
      if (!path.empty()) kept.push(dependency);
      (path.empty() ? absent : present).push_back(std::move(subchart));
    }
    if (kept.children().size() == listing["dependencies"].children().size()) continue;
    listing.set("dependencies", std::move(kept));
    texts_[place + name] = to_yaml(listing);
  }
}

std::string ChartFiles::prepared() {
  if (!is_folder(chart_) || (texts_.empty() && !is_assembled_)) return chart_;
  if (!copy_) {
    copy_to(copy_.emplace(), "chart", false);
  }
  return copy_->path() + "/chart";
}

void ChartFiles::copy_to(const ScratchFolder& folder, const std::string& place,
                         bool drops_remote_schema) const {
  for (const auto& [relative, path] : sources_) {
    if (drops_remote_schema && has_remote_schema && path.ends_with("values.schema.json")) continue;
    if (!texts_.contains(relative)) folder.write(place + "/" + relative, read_file(path));
  }
  for (const auto& [relative, text] : texts_) folder.write(place + "/" + relative, text);
}

std::string ChartFiles::source_of(const std::string& relative) const {
  const auto found = sources_.find(relative);
  return found != sources_.end() && !relative.empty() ? found->second : path_in(chart_, relative);
}

}  // namespace snug
