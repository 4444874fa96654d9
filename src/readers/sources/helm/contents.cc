#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/os/scratch_folder.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/helm/chart_files.h"
#include "sources/helm/values_layer.h"

namespace snug {
namespace {

// The values that templates seem to read, written "a.b.c". They are guesses, for a probe to test.
struct TemplateHints {
  std::set<std::string> rooted;  // From the root of the values. A "*" is each item of a `range`.
  std::set<std::string> loose;   // From a value that is not known, such as a helper's argument.
};

// What an expression may stand for, each written ".a.b". The root of the values is "".
using Meanings = std::vector<std::string>;
constexpr std::size_t kMostMeanings = 4;

// `(.Values.a).b` is one word, and `index .a "b"` becomes `.a.b`.
std::vector<std::string> words_of(std::string_view action) {
  std::string plain;
  for (std::size_t at = 0; at < action.size(); ++at) {
    if (action.substr(at).starts_with(").")) continue;
    plain += contains("(),|\t\r\n", action.substr(at, 1)) ? ' ' : action[at];
  }
  std::vector<std::string> words;
  bool is_indexing = false;
  for (const std::string_view word : split(plain, ' ')) {
    if (word.empty() || word == "-") continue;
    if (is_indexing && word.size() > 2 && word.starts_with('"')) {
      if (!words.back().ends_with('.')) words.back() += '.';
      words.back() += word.substr(1, word.size() - 2);
    } else if (is_indexing && word.starts_with('$')) {
      words.back() += ".*";
    } else {
      is_indexing = !words.empty() && is_one_of(words.back(), {"index", "get"});
      words.emplace_back(word);
    }
  }
  return words;
}

class HintReader {
 public:
  HintReader(const std::string& prefix, TemplateHints& hints) : prefix_(prefix), hints_(hints) {}

  void read(const std::vector<std::string>& words) {
    if (words.empty() || words[0].starts_with("/*")) return;
    const std::string& verb = words[0];
    if (verb == "end" && scopes_.size() > 1) scopes_.pop_back();
    // The `else` of a `with` is back in the outer scope.
    if (verb == "else" && scopes_.size() > 1) scopes_.back() = scopes_[scopes_.size() - 2];

    const auto sign = std::ranges::find_if(
        words, [](const std::string& word) { return word == ":=" || word == "="; });
    const bool assigns = sign != words.end() && sign != words.begin();
    Meanings all;
    for (auto word = assigns ? sign : words.begin(); word != words.end(); ++word) {
      for (const std::string& meaning : meanings_of(*word)) {
        note(meaning);
        if (all.size() < kMostMeanings) all.push_back(verb == "range" ? meaning + ".*" : meaning);
      }
    }
    if (assigns) variables_[*(sign - 1)] = all;
    if (verb == "if") scopes_.push_back(scopes_.back());
    if (is_one_of(verb, {"with", "range", "define", "block"})) scopes_.push_back(all);
  }

 private:
  Meanings meanings_of(const std::string& word) {
    if (!word.starts_with('.') && !word.starts_with('$')) return {};
    constexpr std::string_view kRoot = ".Values";
    if (const auto root = (word + ".").find(".Values."); root != std::string::npos) {
      return {word.substr(root + kRoot.size())};
    }
    const std::size_t dot = std::min(word.find('.'), word.size());
    const std::string rest = word == "." ? "" : word.substr(dot);
    Meanings found = dot == 0 ? scopes_.back() : variables_[word.substr(0, dot)];
    if (found.empty() && !rest.empty()) hints_.loose.insert(rest.substr(1));
    for (std::string& meaning : found) meaning += rest;
    return found;
  }

  void note(const std::string& meaning) {
    if (meaning.empty()) return;
    hints_.rooted.insert((meaning.starts_with(".global.") ? "" : prefix_) + meaning.substr(1));
  }

  const std::string& prefix_;
  TemplateHints& hints_;
  std::vector<Meanings> scopes_{Meanings{}};
  std::map<std::string, Meanings> variables_;
};

// `prefix` is where the chart's values lie among its parents': "" or "redis.".
void read_hints(std::string_view text, const std::string& prefix, TemplateHints& hints) {
  HintReader reader(prefix, hints);
  for (std::size_t open = text.find("{{"); open != std::string_view::npos;) {
    const std::size_t close = text.find("}}", open);
    if (close == std::string_view::npos) return;
    reader.read(words_of(text.substr(open + 2, close - open - 2)));
    open = text.find("{{", close);
  }
}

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
    below =
        overlaid(below, gather(load(ChartFiles(other, release.options).prepared(), 0), "", hints));
  }
  Chart chart =
      load(ChartFiles(release.chart, release.options, release.replaces_defaults).prepared(), 0);
  if (release.edits_defaults) chart.files.erase("values.yaml");
  below = overlaid(below, gather(chart, "", hints));
  for (const Doc& lower : release.layers) below = overlaid(below, lower);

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
