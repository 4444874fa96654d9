#include "sources/helm/contents.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <utility>

#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/os/scratch_folder.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/helm/hints.h"

namespace snug {
namespace {

// Texts by their path in the chart.
using Files = std::map<std::string, std::string>;
constexpr int kDeepestSubchart = 8;

// Without the one folder that holds all of a chart's archive.
Files unpacked(const std::string& archive) {
  constexpr std::size_t kBlock = 512;
  const std::string tar = read_text(archive);
  Files files;
  std::string long_name;
  for (std::size_t at = 0; at + kBlock <= tar.size() && tar[at] != '\0';) {
    const auto field = [&](std::size_t offset, std::size_t size) {
      const std::string padded = tar.substr(at + offset, size);
      return padded.substr(0, padded.find('\0'));
    };
    const std::string body =
        tar.substr(at + kBlock, std::strtoull(field(124, 12).c_str(), nullptr, 8));
    const std::string folder = field(345, 155);
    std::string name = (folder.empty() ? "" : folder + "/") + field(0, 100);
    if (!long_name.empty()) name = std::exchange(long_name, "");
    if (const std::string type = field(156, 1); type == "L") {
      long_name = body.substr(0, body.find('\0'));
    } else if (const auto key = body.find(" path="); type == "x" && key != std::string::npos) {
      long_name = body.substr(key + 6, body.find('\n', key) - key - 6);
    } else if (type.empty() || type == "0") {
      files[name.substr(name.find('/') + 1)] = body;
    }
    at += kBlock + (body.size() + kBlock - 1) / kBlock * kBlock;
  }
  return files;
}

void read_templates(const std::string& folder, const std::string& name, int depth, Files& files) {
  if (!is_folder(folder) || depth > kDeepestSubchart) return;
  for (const std::string& path : list_folder(folder)) {
    const std::string own = name + "/" + last_name_of(path);
    if (is_file(path)) files[own] = read_file(path);
    read_templates(path, own, depth + 1, files);
  }
}

struct Chart {
  Files files;
  std::vector<Chart> subcharts;

  Doc parsed(const std::string& name) const {
    const auto file = files.find(name);
    return file == files.end() ? Doc() : parse_yaml(file->second, "the chart's " + name);
  }
};

Chart load(const std::string& path, int depth);

Chart load_packed(Files files, int depth) {
  Chart chart;
  std::map<std::string, Files> folders;
  for (auto& [name, text] : files) {
    const std::vector<std::string_view> parts = split(name, '/');
    if (parts.size() < 2 || parts[0] != "charts") {
      chart.files[name] = std::move(text);
    } else if (parts.size() > 2) {
      folders[std::string(parts[1])][name.substr(parts[0].size() + parts[1].size() + 2)] = text;
    } else if (name.ends_with(".tgz")) {
      chart.subcharts.push_back(load(ScratchFolder().write("chart.tgz", text), depth + 1));
    }
  }
  for (auto& [name, own] : folders) chart.subcharts.push_back(load_packed(own, depth + 1));
  return chart;
}

Chart load(const std::string& path, int depth) {
  if (depth > kDeepestSubchart) return {};
  if (!is_folder(path)) return load_packed(unpacked(path), depth);
  Chart chart;
  for (const char* name : {"Chart.yaml", "requirements.yaml", "values.yaml"}) {
    if (is_file(path_in(path, name))) chart.files[name] = read_text(path_in(path, name));
  }
  read_templates(path_in(path, "templates"), "templates", 0, chart.files);
  if (!is_folder(path_in(path, "charts"))) return chart;
  for (const std::string& inner : list_folder(path_in(path, "charts"))) {
    if (is_folder(inner) || inner.ends_with(".tgz")) {
      chart.subcharts.push_back(load(inner, depth + 1));
    }
  }
  return chart;
}

// A subchart's values lie under each of its aliases, or else under its name.
std::vector<std::string> keys_of(const std::string& subchart, const Chart& parent) {
  std::vector<std::string> keys;
  for (const char* file : {"Chart.yaml", "requirements.yaml"}) {
    const Doc listing = parent.parsed(file);
    for (const Doc& dependency : listing["dependencies"]) {
      if (dependency["name"].text() != subchart) continue;
      const std::string& alias = dependency["alias"].text();
      keys.push_back(alias.empty() ? subchart : alias);
    }
  }
  if (keys.empty()) keys.push_back(subchart);
  return keys;
}

// Gives the chart's defaults.
Doc gather(const Chart& chart, const std::string& prefix, TemplateHints& hints) {
  for (const auto& [name, text] : chart.files) {
    if (name.starts_with("templates/")) read_hints(text, prefix, hints);
  }
  Doc defaults = Doc::map();
  for (const Chart& subchart : chart.subcharts) {
    const Doc about = subchart.parsed("Chart.yaml");
    // A library's helpers are called with the values of the chart that uses them.
    if (about["type"].text() == "library") gather(subchart, prefix, hints);
    for (const std::string& key : keys_of(about["name"].text(), chart)) {
      defaults.set(key, gather(subchart, prefix + key + ".", hints));
    }
  }
  return overlaid(defaults, chart.parsed("values.yaml"));
}

std::vector<Path> expanded(const std::string& hint, const Doc& values) {
  std::vector<Path> paths{Path{}};
  for (const Step& step : path_of(hint)) {
    std::vector<Path> longer;
    for (const Path& path : paths) {
      if (step.key != "*") {
        longer.push_back(path + Path{step});
        continue;
      }
      for_each_value(value_at(values, path), [&](const Path& item, const Doc& /*value*/) {
        if (!item.empty()) longer.push_back(path + item);
        return item.empty();
      });
    }
    paths = std::move(longer);
  }
  return paths;
}

}  // namespace

ChartContents read_chart_contents(const ChartRelease& release, const Doc& values) {
  TemplateHints hints;
  Doc below;
  for (const std::string& other : release.other_charts) {
    below = overlaid(below, gather(load(other, 0), "", hints));
  }
  Chart chart = load(release.chart, 0);
  if (release.edits_defaults) chart.files.erase("values.yaml");
  below = overlaid(below, gather(chart, "", hints));
  for (const Doc& lower : release.lower_values) below = overlaid(below, lower);

  ChartContents contents{.layer = {std::move(below), values}};
  const Doc& effective = contents.layer.effective();
  for_each_value(effective, [&](const Path& path, const Doc& /*value*/) {
    if (!path.empty()) contents.keys.push_back(path);
    return true;
  });
  for (const std::string& hint : hints.rooted) {
    for (const Path& path : expanded(hint, effective)) {
      if (find_at(effective, path) == nullptr && contents.layer.has_room_for(path)) {
        contents.keys.push_back(path);
      }
    }
  }
  for (const std::string& hint : hints.loose) contents.loose.push_back(path_of(hint));
  return contents;
}

}  // namespace snug
