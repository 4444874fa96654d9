#include "sources/argocd/git_generator.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/argocd/parameters.h"
#include "sources/read/excludes.h"

namespace snug {
namespace {

constexpr auto kGlobSigns = "*?[\\";

std::string pattern_of_entry(const Doc& entry) {
  std::string pattern = entry["path"].text();
  for (auto open = pattern.find("{{"); open != std::string::npos; open = pattern.find("{{")) {
    const std::size_t close = pattern.find("}}", open);
    pattern.replace(open, close == std::string::npos ? close : close + 2 - open, "*");
  }
  return pattern;
}

// Argo CD follows no link to a folder.
bool is_unlinked_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(std::filesystem::symlink_status(path, ignored));
}

// An entry with `exclude` wins, wherever it stands.
std::set<std::string> paths_selected_by(const Doc& entries, const std::string& root,
                                        decltype(files_matching)& matching) {
  std::set<std::string> paths;
  for (const bool excludes : {false, true}) {
    for (const Doc& entry : entries) {
      if (entry["exclude"].is_true() != excludes) continue;
      // What it leaves out for one cluster may be deployed to another.
      if (excludes && is_open(entry)) continue;
      for (std::string& path : matching(root, pattern_of_entry(entry))) {
        if (excludes) {
          paths.erase(path);
        } else {
          paths.insert(std::move(path));
        }
      }
    }
  }
  return paths;
}

// `file` is empty for a folder.
Doc path_parameters(const std::string& folder, const std::string& file, const std::string& prefix,
                    bool is_go) {
  const std::string base = last_name_of(folder);
  Doc path = Doc::map({{"basename", base}, {"basenameNormalized", normalized_name(base)}});
  if (!file.empty()) {
    path.set("filename", file);
    path.set("filenameNormalized", normalized_name(file));
  }
  const std::vector<std::string_view> segments = split(folder, '/');
  if (is_go) {
    path.set("path", folder);
    path.set("segments", Doc::list_of(segments));
    const Doc parameters = Doc::map({{"path", path}});
    return prefix.empty() ? parameters : Doc::map({{prefix, parameters}});
  }
  const std::string name = prefix.empty() ? "path" : prefix + ".path";
  Doc parameters = flattened(Doc::map({{name, path}}));
  parameters.set(name, folder);
  for (std::size_t i = 0; i < segments.size(); ++i) {
    parameters.set(fmt::format("{}[{}]", name, i), segments[i]);
  }
  return parameters;
}

// A file holds one map, or a list of them.
std::vector<Doc> parameters_in_file(const std::string& file, const ManifestOptions& options) {
  const Doc content = parse_yaml(options.text_of(file), from_working_folder(file));
  if (content.is_null()) return {Doc::map()};
  std::vector<Doc> maps = content.is_list() ? content.children() : std::vector{content};
  if (!std::ranges::all_of(maps, &Doc::is_map)) {
    throw Error(shown_path(file) + " holds neither a map nor a list of maps",
                "Mend it, or narrow the generator's path");
  }
  return maps;
}

}  // namespace

std::vector<std::string> folders_matching(const std::string& root, const std::string& pattern) {
  std::vector<std::string> found{""};
  for (const std::string_view written : split(pattern, '/')) {
    const std::string part(written);
    if (part.empty() || part.starts_with('.')) return {};
    std::vector<std::string> deeper;
    for (const std::string& folder : found) {
      const std::string above = root + "/" + folder;
      const bool is_literal = part.find_first_of(kGlobSigns) == std::string::npos;
      for (const std::string& path :
           is_literal ? std::vector{above + "/" + part} : list_folder(above)) {
        const std::string name = last_name_of(path);
        if (fnmatch(part.c_str(), name.c_str(), 0) == 0 && is_unlinked_folder(path)) {
          deeper.push_back(folder.empty() ? name : folder + "/" + name);
        }
      }
    }
    found = std::move(deeper);
  }
  return pattern.empty() ? std::vector<std::string>() : found;
}

std::vector<std::string> files_matching(const std::string& root, const std::string& written) {
  if (written.empty() || written.starts_with('/')) return {};
  const std::string whole = path_in(root, written);
  if (!lies_in(whole, root)) return {};
  const std::string pattern = whole.substr(root.size() + 1);
  const std::size_t sign = pattern.find_first_of(kGlobSigns);
  if (sign == std::string::npos && is_file(whole)) return {pattern};
  const std::string start =
      sign == std::string::npos ? whole : whole.substr(0, whole.rfind('/', root.size() + 1 + sign));
  if (real_path(start) != start) return {};

  std::vector<std::string> found;
  std::error_code failed;
  for (std::filesystem::recursive_directory_iterator entry(start, failed), end;
       !failed && entry != end; entry.increment(failed)) {
    if (entry->path().filename() == ".git") entry.disable_recursion_pending();
    std::string path = entry->path().string().substr(root.size() + 1);
    const bool matches =
        sign == std::string::npos || fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
    if (matches && is_file(entry->path())) found.push_back(std::move(path));
  }
  return found;
}

GitMatches run_git_generator(const Doc& generator, const std::string& root, bool is_go,
                             const ManifestOptions& options) {
  GitMatches matches;
  const std::string& prefix = generator["pathParamPrefix"].text();
  const std::string real_root = real_path(root);
  if (const Doc& entries = generator["directories"]; !entries.children().empty()) {
    for (const std::string& folder : paths_selected_by(entries, real_root, folders_matching)) {
      matches.parameters.push_back(path_parameters(folder, "", prefix, is_go));
    }
    return matches;
  }
  for (const std::string& path : paths_selected_by(generator["files"], real_root, files_matching)) {
    const std::string file = real_path(real_root + "/" + path);
    if (!lies_in(file, real_root) || contains(file.substr(real_root.size()), "/.git/")) continue;
    if (is_excluded(file, options)) {
      matches.has_excluded = true;
      continue;
    }
    matches.files.insert(file);
    const std::string folder = contains(path, "/") ? path.substr(0, path.rfind('/')) : ".";
    const Doc place = path_parameters(folder, last_name_of(path), prefix, is_go);
    for (const Doc& content : parameters_in_file(file, options)) {
      Doc& parameters = matches.parameters.emplace_back(is_go ? content : flattened(content));
      for (const Doc& entry : place) parameters.set(entry.key(), entry);
    }
  }
  return matches;
}

}  // namespace snug
