#include "sources/reach/vendored.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <vector>

#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/url.h"
#include "sources/helm/pull.h"
#include "sources/reach/generated_header.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

std::string head_of_file(const std::string& path) {
  constexpr std::size_t kHeadBytes = 8192;
  const File file(is_file(path) ? std::fopen(path.c_str(), "rb") : nullptr);
  if (!file) return "";
  std::string head(kHeadBytes, '\0');
  head.resize(std::fread(head.data(), 1, head.size(), file.get()));
  return head.starts_with("\xEF\xBB\xBF") ? head.substr(3) : head;
}

std::string parent_path_of(const std::string& real) { return real.substr(0, real.rfind('/')); }

bool holds_git(const std::string& folder) {
  return is_folder(folder + "/.git") || is_file(folder + "/.git");
}

// Empty if it is in none.
std::string git_folder_above(std::string folder) {
  while (!folder.empty() && !holds_git(folder)) folder = parent_path_of(folder);
  return folder;
}

// The folder above which no name counts. The one that snug is run in comes first, because a
// vendored module may have a .git of its own. Empty if nothing marks one.
std::string root_for_vendoring(const std::string& file) {
  const std::string here = real_path(".");
  std::string ours = git_folder_above(here);
  if (!ours.empty() && lies_in(file, ours)) return ours;
  const std::string theirs = git_folder_above(parent_path_of(file));
  return !theirs.empty() || here == "/" || !lies_in(file, here) ? theirs : here;
}

bool matches_attribute_pattern(std::string pattern, const std::string& relative) {
  if (!contains(pattern, "/")) {
    return fnmatch(pattern.c_str(), last_name_of(relative).c_str(), 0) == 0;
  }
  if (pattern.starts_with('/')) pattern.erase(0, 1);
  if (!contains(pattern, "**"))
    return fnmatch(pattern.c_str(), relative.c_str(), FNM_PATHNAME) == 0;
  if (fnmatch(pattern.c_str(), relative.c_str(), 0) == 0) return true;
  // "**/" stands for no folder too.
  const std::size_t any = pattern.find("**/");
  return any != std::string::npos &&
         matches_attribute_pattern("/" + pattern.erase(any, 3), relative);
}

// What .gitattributes says of a file. It can also say that a file is the team's own after all.
struct LinguistMarks {
  std::optional<bool> vendored;
  std::optional<bool> generated;

  void read(const std::string& folder, const std::string& file) {
    std::string text = text_if_small(folder + "/.gitattributes");
    std::ranges::replace(text, '\t', ' ');
    for (const std::string_view line : split(text, '\n')) {
      if (!contains(line, "linguist-") || trim(line).starts_with('#')) continue;
      const std::vector<std::string_view> words = split(trim(line), ' ');
      if (!matches_attribute_pattern(std::string(words[0]), file.substr(folder.size() + 1)))
        continue;
      for (const std::string_view word : words) {
        take(word, "linguist-vendored", vendored);
        take(word, "linguist-generated", generated);
      }
    }
  }

  static void take(std::string_view word, const std::string& name, std::optional<bool>& mark) {
    if (word == name || word == name + "=true") mark = true;
    if (word == "-" + name || word == name + "=false") mark = false;
    if (word == "!" + name) mark.reset();
  }
};

bool is_synced_by_vendir(const std::string& folder, const std::string& file) {
  const Doc config = yaml_if_small(folder + "/vendir.yml");
  for (const Doc& directory : config["directories"]) {
    for (const Doc& content : directory["contents"]) {
      const std::string path =
          path_in(folder, directory["path"].text() + "/" + content["path"].text());
      if (content.find("manual") == nullptr && lies_in(file, path)) return true;
    }
  }
  return false;
}

// Helm 2 wanted an address for every dependency, so teams gave their own subcharts a local one.
bool is_remote_repository(const std::string& repository) {
  const std::optional<Url> url = parse_url(repository, "file");
  return !is_one_of(repository, {"", "@local", "alias:local"}) &&
         !repository.starts_with("file:") && !(url && url->is_loopback());
}

// The names of the dependencies that `helm dependency build` would fetch.
std::vector<std::string> remote_dependencies_of(const std::string& chart) {
  std::vector<std::string> names;
  for (const char* file : {"/Chart.yaml", "/requirements.yaml"}) {
    const Doc listing = yaml_if_small(chart + file);
    for (const Doc& dependency : listing["dependencies"]) {
      if (is_remote_repository(dependency["repository"].text())) {
        names.push_back(dependency["name"].text());
      }
    }
  }
  return names;
}

// kustomize pulls into charts/NAME, or charts/NAME-VERSION/NAME.
bool is_pulled_by_kustomize(const std::string& chart, const std::string& name) {
  const std::string home = parent_path_of(parent_path_of(chart));
  for (const char* file : {"/kustomization.yaml", "/kustomization.yml", "/Kustomization"}) {
    const Doc kustomization = yaml_if_small(home + file);
    for (const Doc& entry : kustomization["helmCharts"]) {
      if (entry["name"].text() == name && !entry["repo"].text().empty()) return true;
    }
  }
  return false;
}

// `helm package` sorts the keys of Chart.yaml, and unpacks the dependencies.
bool was_packaged(const std::string& chart, const Doc& about) {
  const auto is_unpacked = [&](const std::string& name) {
    return is_folder(chart + "/charts/" + name);
  };
  return about.find("maintainers") != nullptr &&
         std::ranges::is_sorted(about.children(), {}, &Doc::key) &&
         std::ranges::any_of(remote_dependencies_of(chart), is_unpacked);
}

std::string why_chart_is_copy(const std::string& chart) {
  const Doc about = yaml_if_small(chart + "/Chart.yaml");
  const std::string& name = about["name"].text();
  if (name.empty()) return "";
  const std::string above = parent_path_of(chart);
  if (last_name_of(above) == "charts" && has(remote_dependencies_of(parent_path_of(above)), name)) {
    return "is in a subchart that its parent fetches from a repository";
  }
  const std::string release = name + "-" + about["version"].text();
  const bool is_pulled = last_name_of(above) == release || is_pulled_by_kustomize(chart, name) ||
                         is_folder(above + "/" + release + ".tgz") || was_packaged(chart, about);
  return is_pulled ? "is in a chart that was pulled from a repository" : "";
}

std::string why_folder_is_vendored(const std::string& folder, const std::string& root) {
  const std::string name = last_name_of(folder);
  // With no root, only a name that no person would choose counts.
  if (is_one_of(name, {"node_modules", ".terraform", ".terragrunt-cache", "cdk.out"}) ||
      (!root.empty() && is_one_of(name, {"vendor", "_vendor", "vendored", "third_party"}))) {
    return "is vendored, in " + name + "/";
  }
  if (!root.empty() && is_one_of(name, {"rendered", "_rendered", "rendered-manifests"}))
    return "is generated, in " + name + "/";
  if (!yaml_if_small(folder + "/Kptfile")["upstream"].is_null())
    return "is in a kpt package that has an upstream";
  if (contains(head_of_file(folder + "/.git"), "/modules/")) return "is in a Git submodule";
  return why_chart_is_copy(folder);
}

std::string why_generated(const std::string& file) {
  const std::string head = head_of_file(file);
  if (has_generated_header(head)) return "is generated, as its header says";
  const std::string name = last_name_of(file);
  if (name.starts_with("zz_generated") || contains(name, ".gen.") || contains(name, ".generated."))
    return "is generated, as its name says";
  // A template may have begun as such output.
  const bool is_template = contains(file, "/templates/") &&
                           is_file(file.substr(0, file.rfind("/templates/")) + "/Chart.yaml");
  if (!is_template && is_helm_output(head)) return "is the saved output of helm template";
  const std::string folder = parent_path_of(file);
  if (is_file(folder + "/hydrator.metadata")) return "is generated by Argo CD's hydrator";
  // As kube-prometheus and those who follow it lay out their repositories.
  const std::size_t manifests = file.rfind("/manifests/");
  if (manifests != std::string::npos && is_file(file.substr(0, manifests) + "/jsonnetfile.json") &&
      file.ends_with(".yaml")) {
    return "is generated from Jsonnet";
  }
  return file.ends_with(".k8s.yaml") && last_name_of(folder) == "dist" ? "is generated by cdk8s"
                                                                       : "";
}

}  // namespace

std::string why_not_own(const std::string& file) {
  if (!file.starts_with('/')) return "";
  if (const std::string cache = chart_cache(); !cache.empty() && lies_in(file, real_path(cache))) {
    return "is in a chart that --pull fetched";
  }
  const std::string root = root_for_vendoring(file);
  LinguistMarks marks;
  std::string vendored;
  for (auto end = root.size(); end != std::string::npos; end = file.find('/', end + 1)) {
    const std::string folder = file.substr(0, end);
    marks.read(folder, file);
    if (vendored.empty() && folder != root) vendored = why_folder_is_vendored(folder, root);
    if (vendored.empty() && is_synced_by_vendir(folder, file)) vendored = "is vendored by vendir";
  }
  if (marks.vendored == true) return "is vendored, as .gitattributes says";
  if (marks.generated == true) return "is generated, as .gitattributes says";
  if (!marks.vendored && !vendored.empty()) return vendored;
  return marks.generated ? "" : why_generated(file);
}

}  // namespace snug
