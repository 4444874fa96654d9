#include "sources/reach/named_paths.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <vector>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/generators/jsonnet_imports.h"
#include "sources/helm/chart.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

bool is_configuration_name(std::string_view name) {
  return is_one_of(name.substr(name.rfind('.') + 1), {"yaml", "yml", "gotmpl", "tpl", "tftpl", "tf",
                                                      "hcl", "jsonnet", "libsonnet"}) ||
         name.ends_with(".tf.json") || (name.ends_with(".json") && contains(name, "values"));
}

// Caches, copies, and the settings of CI, whose paths say what to test.
bool is_no_deployers_folder(std::string_view name) {
  return is_one_of(
      name, {".git", ".github", ".gitlab", ".gitea", ".forgejo", ".circleci", ".buildkite",
             ".woodpecker", ".tekton", ".taskfiles", ".renovate", ".devcontainer", ".terraform",
             ".terragrunt-cache", ".cache", ".venv", "node_modules", "vendor"});
}

// With a star for each part that a template or an expression fills in.
std::string with_stars(std::string_view line) {
  std::string made;
  while (!line.empty()) {
    const std::string_view closer = line.starts_with("${")   ? "}"
                                    : line.starts_with("{{") ? "}}"
                                    : line.starts_with("<<") ? ">>"
                                                             : "";
    const std::size_t end = closer.empty() ? std::string_view::npos : line.find(closer);
    made += end == std::string_view::npos ? line.front() : '*';
    line.remove_prefix(end == std::string_view::npos ? 1 : end + closer.size());
  }
  return made;
}

std::vector<std::string> words_of_paths(std::string line) {
  std::ranges::replace_if(
      line,
      [](char one) {
        return std::isalnum(static_cast<unsigned char>(one)) == 0 && !contains("/.*_-", {&one, 1});
      },
      ' ');
  std::vector<std::string> words;
  for (const std::string_view word : split(line, ' ')) {
    if (!is_one_of(word, {"", "-"})) words.emplace_back(word);
  }
  return words;
}

// A bare word is a path only after a key that says so.
std::set<std::string> paths_written_in(std::string_view text) {
  std::set<std::string> paths;
  std::string before;
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).starts_with('#') || trim(line).starts_with("//")) continue;
    for (std::string& word : words_of_paths(with_stars(line.substr(0, line.find(" #"))))) {
      // A computed start is a root, such as "${path.module}".
      if (word.starts_with("*/")) word = "." + word.substr(1);
      const bool is_keyed = is_one_of(before, {"path", "paths", "dir", "directory", "source"});
      const bool has_name = word.find_first_not_of("./*") != std::string::npos;
      if (has_name && (is_keyed || contains(word, "/") || is_configuration_name(word)))
        paths.insert(word);
      before = std::move(word);
    }
  }
  return paths;
}

std::string normal_path_in(const std::string& folder, const std::string& word) {
  std::string path = std::filesystem::path(folder + "/" + word).lexically_normal().string();
  if (path.ends_with('/')) path.pop_back();
  return path;
}

}  // namespace

void NamedPaths::add(const std::string& root) {
  // With no repository, the folder may be a whole home folder.
  search(root, is_folder(root + "/.git") || is_file(root + "/.git") ? 64 : 4);
}

void NamedPaths::search(const std::string& folder, int depth) {
  namespace fs = std::filesystem;
  if (!folders_.insert(folder).second) return;
  std::error_code failed;
  for (fs::directory_iterator entry(folder, failed), end; !failed && entry != end;
       entry.increment(failed)) {
    const std::string path = entry->path().string();
    const std::string name = last_name_of(path);
    std::error_code ignored;
    if (entry->is_symlink(ignored)) continue;
    if (entry->is_directory(ignored)) {
      // A checkout inside this one, such as a worktree, has its own copies.
      if (depth > 0 && !is_no_deployers_folder(name) && !fs::exists(path + "/.git", ignored))
        search(path, depth - 1);
    } else if (is_configuration_name(name)) {
      files_.insert(path);
      by_name_.emplace(name, path);
    }
  }
}

void NamedPaths::add_matches(const std::string& pattern, std::set<std::string>& found) const {
  const std::string start = pattern.substr(0, pattern.find('*'));
  for (const std::set<std::string>* all : {&files_, &folders_}) {
    if (start == pattern) {
      if (all->contains(pattern)) found.insert(pattern);
      continue;
    }
    for (auto at = all->lower_bound(start); at != all->end() && at->starts_with(start); ++at) {
      if (fnmatch(pattern.c_str(), at->c_str(), FNM_PATHNAME) == 0) found.insert(*at);
    }
  }
}

void NamedPaths::add_folder(const std::string& folder, std::set<std::string>& found) const {
  // Whatever names this one installs the Flux that deploys it.
  if (folders_.contains(folder + "/flux-system")) return;
  if (const auto built = checkout_.kustomizations().find(folder);
      built != checkout_.kustomizations().end()) {
    found.merge(built->second.all_files());
    return;
  }
  const bool is_chart = is_chart_folder(folder);
  const std::string start = folder + "/";
  for (auto at = files_.lower_bound(start); at != files_.end() && at->starts_with(start); ++at) {
    const std::string_view rest = std::string_view(*at).substr(start.size());
    // A chart's other values files count only for those who name them.
    if (is_chart ? is_one_of(rest, {"Chart.yaml", "values.yaml"}) ||
                       rest.starts_with("templates/") || rest.starts_with("charts/")
                 : !contains(rest, "/")) {
      found.insert(*at);
    }
  }
}

// The folders of libraries are given on a command line, so any file of that name may be meant.
void NamedPaths::add_imports(std::string_view text, const std::string& file,
                             std::set<std::string>& found) const {
  std::vector<JsonnetImport> imports;
  try {
    imports = find_jsonnet_imports(text);
  } catch (const Error&) {
    return;  // Then it deploys nothing.
  }
  for (const JsonnetImport& one : imports) {
    const std::string beside = normal_path_in(folder_of(file), one.path);
    const bool is_beside = files_.contains(beside);
    for (auto [at, end] = by_name_.equal_range(last_name_of(one.path)); at != end; ++at) {
      const std::string& path = at->second;
      if ((is_beside ? path == beside : path.ends_with("/" + one.path)) &&
          found.insert(path).second)
        add_imports(text_if_small(path), path, found);
    }
  }
}

std::set<std::string> NamedPaths::files_named_by(std::string_view text,
                                                 const std::string& file) const {
  std::set<std::string> found;
  if (file.ends_with("sonnet")) {
    add_imports(text, file, found);
    return found;
  }
  const std::set<std::string> words = paths_written_in(text);
  std::set<std::string> named;
  for (const std::string& word : words) {
    const std::size_t before = named.size();
    add_matches(normal_path_in(folder_of(file), word), named);
    if (named.size() == before) add_matches(normal_path_in(repository_of(file), word), named);
  }
  for (const std::string& path : named) {
    if (!folders_.contains(path)) {
      found.insert(path);
    } else if (!lies_in(file, path) || is_chart_folder(path)) {
      add_folder(path, found);
      // Values files are named from the chart.
      for (const std::string& word : words) {
        if (is_configuration_name(word)) add_matches(normal_path_in(path, word), found);
      }
    }
  }
  return found;
}

}  // namespace snug
