#include "sources/read/excludes.h"

#include <fnmatch.h>

#include <filesystem>
#include <optional>
#include <span>

#include "base/os/paths.h"
#include "base/text.h"

namespace snug {
namespace {

std::vector<std::string> names_along(std::string_view path) {
  std::vector<std::string> names;
  for (const std::string_view name : split(path, '/')) {
    if (!name.empty()) names.emplace_back(name);
  }
  return names;
}

// `**` stands for any number of names. Only the last one seen needs to be tried further.
bool globs_spell(std::span<const std::string> globs, std::span<const std::string> names) {
  std::size_t glob = 0;
  std::size_t name = 0;
  std::optional<std::pair<std::size_t, std::size_t>> retry;
  while (name < names.size()) {
    if (glob < globs.size() && globs[glob] == "**") {
      retry = {++glob, name};
    } else if (glob < globs.size() && fnmatch(globs[glob].c_str(), names[name].c_str(), 0) == 0) {
      ++glob;
      ++name;
    } else if (retry) {
      glob = retry->first;
      name = ++retry->second;
    } else {
      return false;
    }
  }
  return glob == globs.size();
}

class IgnorePattern {
 public:
  explicit IgnorePattern(const Exclusion& exclusion)
      : start_(names_along(exclusion.folder)),
        takes_back_(exclusion.glob.starts_with('!')),
        is_for_folders_(exclusion.glob.ends_with('/')) {
    const std::string_view glob = std::string_view(exclusion.glob).substr(takes_back_ ? 1 : 0);
    globs_ = names_along(glob);
    if (globs_.size() == 1 && !glob.starts_with('/')) globs_.insert(globs_.begin(), "**");
    // At the end it stands for what a folder holds, and not for the folder.
    if (!globs_.empty() && globs_.back() == "**") globs_.emplace_back("*");
  }

  bool takes_back() const { return takes_back_; }

  // `names` lead from the root.
  bool matches(std::span<const std::string> names, bool is_a_folder) const {
    return (is_a_folder || !is_for_folders_) && names.size() > start_.size() &&
           std::ranges::equal(start_, names.first(start_.size())) &&
           globs_spell(globs_, names.subspan(start_.size()));
  }

 private:
  std::vector<std::string> start_;
  std::vector<std::string> globs_;
  bool takes_back_;
  bool is_for_folders_;
};

// The last pattern that matches decides, and nothing is taken back from an excluded folder.
bool is_ignored_by(const std::vector<IgnorePattern>& patterns, const std::string& absolute) {
  const std::vector<std::string> names = names_along(absolute);
  const bool ends_in_folder = is_folder(absolute);
  for (std::size_t depth = 1; depth <= names.size(); ++depth) {
    const auto last = std::find_if(patterns.rbegin(), patterns.rend(), [&](const auto& pattern) {
      return pattern.matches(std::span(names).first(depth), depth < names.size() || ends_in_folder);
    });
    if (last != patterns.rend() && !last->takes_back()) return true;
  }
  return false;
}

}  // namespace

std::vector<Exclusion> exclusions_for(const std::string& glob,
                                      const std::vector<std::string>& folders) {
  const std::string sign = glob.starts_with('!') ? "!" : "";
  std::string rest = glob.substr(sign.size());
  std::string climb;
  while (rest.starts_with("./") || rest.starts_with("../")) {
    climb += "/" + rest.substr(0, rest.find('/'));
    rest.erase(0, rest.find('/') + 1);
  }
  std::vector<Exclusion> made;
  if (rest.starts_with('/') && climb.empty()) made.push_back({glob, "/"});
  const std::string anchored = sign + (climb.empty() ? "" : "/") + rest;
  for (const std::string& folder : folders) made.push_back({anchored, real_path(folder + climb)});
  return made;
}

bool is_excluded(const std::string& path, const ManifestOptions& options) {
  if (options.excludes.empty() || path == "-") return false;
  const std::vector<IgnorePattern> patterns(options.excludes.begin(), options.excludes.end());
  // A link is left out by its own name, and by that of what it leads to.
  std::error_code ignored;
  const std::string spelled = std::filesystem::absolute(path, ignored).lexically_normal();
  const std::string real = real_path(spelled);
  return is_ignored_by(patterns, spelled) || (real != spelled && is_ignored_by(patterns, real));
}

}  // namespace snug
