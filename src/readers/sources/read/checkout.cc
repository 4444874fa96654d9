#include "sources/read/checkout.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"

namespace snug {
namespace {

constexpr int kAnyDepth = 64;
// With no repository, the folder above may be a whole home folder.
constexpr int kDepthWithNoRepository = 3;

// Such as /tmp, whose folders have nothing to do with each other.
bool is_everyones(const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  return folder == "/" ||
         (fs::status(folder, ignored).permissions() & fs::perms::sticky_bit) != fs::perms::none;
}

// Helm takes JSON too, but a repository's other JSON files are many.
bool is_yaml_or_values(const std::string& path) {
  return path.ends_with(".yaml") || path.ends_with(".yml") ||
         (path.ends_with(".json") && contains(last_name_of(path), "values"));
}

}  // namespace

std::string repository_of(const std::string& real) {
  const std::vector<std::string> folders = folders_above(real);
  return folders.empty() ? real : folders.back();
}

Checkout::Checkout(const std::vector<std::string>& folders) {
  const std::string here = real_path(".");
  for (const std::string& folder : folders) {
    const std::string start = real_path(folder);
    if (const std::string repository = repository_of(start); repository != "/") {
      search(start, kAnyDepth);
      search(repository, kAnyDepth);
      continue;
    }
    search(start, is_everyones(start) ? 0 : kDepthWithNoRepository);
    for (const std::string& above : {folder_of(start), here}) {
      if (lies_in(start, above) && !is_everyones(above)) search(above, kDepthWithNoRepository);
    }
  }
}

void Checkout::search(const std::string& folder, int depth) {
  const auto [entry, is_new] = searched_.try_emplace(folder, depth);
  if (!is_new && entry->second >= depth) return;
  entry->second = depth;
  if (is_new && !kustomization_file_in(folder).empty()) {
    kustomizations_[folder] = read_kustomization(folder);
  }
  try {
    for (const std::string& path : list_folder(folder)) {
      if (!is_folder(path)) {
        if (is_yaml_or_values(path)) yaml_files_.insert(path);
      } else if (depth > 0 && last_name_of(path) != "node_modules" && real_path(path) == path) {
        search(path, depth == kAnyDepth ? depth : depth - 1);
      }
    }
  } catch (const Error&) {
    return;  // What this user cannot read, they do not deploy.
  }
}

std::vector<std::string> Checkout::users_of(const std::string& path) const {
  std::vector<std::string> users;
  for (const auto& [folder, one] : kustomizations_) {
    if (one.folders.contains(path) || one.resources.contains(path)) users.push_back(folder);
  }
  return users;
}

std::vector<std::string> Checkout::tops_of(const std::vector<std::string>& folders) const {
  std::vector<std::string> tops = folders;
  std::erase_if(tops, [&](const std::string& folder) {
    return std::ranges::any_of(folders, [&](const std::string& other) {
      return kustomizations_.at(other).folders.contains(folder);
    });
  });
  return tops;
}

}  // namespace snug
