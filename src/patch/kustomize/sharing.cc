#include "patch/kustomize/sharing.h"

#include <algorithm>

#include "base/error.h"
#include "source/files/paths.h"

namespace snug {
namespace {

constexpr int kAnyDepth = 64;
// With no repository, the folder above may be a whole home folder.
constexpr int kDepthWithNoRepository = 3;

bool lies_in(const std::string& path, const std::string& folder) {
  return folder == "/" || path.starts_with(folder + "/");
}

// "/" if it is in none.
std::string repository_of(const std::string& real) {
  const std::vector<std::string> folders = folders_above(real);
  return folders.empty() ? real : folders.back();
}

std::string real_folder_of(const Kustomization& one) { return real_path(folder_of(one.file)); }

// Like a staging overlay that production builds on: it is likely deployed too.
bool is_overlay_beside(const Kustomization& inner, const std::string& folder) {
  const std::string own = real_folder_of(inner);
  return !inner.is_component && folder_of(own) == folder_of(folder) &&
         std::ranges::any_of(inner.folders, [&](const auto& base) { return !lies_in(base, own); });
}

}  // namespace

Sharing::Sharing(const std::vector<std::string>& named, const std::vector<std::string>& inputs) {
  for (const std::string& path : named) {
    if (is_folder(path)) named_.push_back(real_path(path));
  }
  for (const std::string& input : inputs) inputs_.insert(real_path(input));
  std::vector<std::string> starts = named_;
  starts.insert(starts.end(), inputs_.begin(), inputs_.end());
  for (const std::string& start : starts) {
    search(start, kAnyDepth);
    if (const std::string repository = repository_of(start); repository != "/") {
      search(repository, kAnyDepth);
    } else {
      search(folder_of(start), kDepthWithNoRepository);
    }
  }
}

void Sharing::search(const std::string& folder, int depth) {
  const auto [entry, is_new] = searched_.try_emplace(folder, depth);
  if (!is_new && entry->second >= depth) return;
  entry->second = depth;
  if (is_new && !kustomization_file_in(folder).empty()) known_[folder] = read_kustomization(folder);
  if (depth == 0) return;
  try {
    for (const std::string& path : list_folder(folder)) {
      if (is_folder(path) && last_name_of(path) != "node_modules" && real_path(path) == path) {
        search(path, depth == kAnyDepth ? depth : depth - 1);
      }
    }
  } catch (const Error&) {
    return;  // What this user cannot read, they do not deploy.
  }
}

bool Sharing::is_shared(const std::string& real_file, const Kustomization& overlay) const {
  const std::string folder = real_folder_of(overlay);
  const bool is_inside = lies_in(real_file, folder);
  const auto holds_file = [&](const std::string& named) { return lies_in(real_file, named); };
  if (!is_inside && std::ranges::none_of(named_, holds_file)) return true;
  if (repository_of(real_file) != repository_of(folder)) return true;  // A submodule.
  return std::ranges::any_of(known_, [&](const auto& entry) {
    const auto& [other_folder, other] = entry;
    if (other_folder == folder || other.folders.contains(folder)) return false;
    if (!other.is_readable) return !is_inside;
    if (!other.uses(real_file)) return false;
    return !overlay.folders.contains(other_folder) || inputs_.contains(other_folder) ||
           is_overlay_beside(other, folder);
  });
}

std::vector<std::string> Sharing::unseen_heirs(const Kustomization& overlay) const {
  const std::string folder = real_folder_of(overlay);
  std::vector<std::string> heirs;
  for (const auto& [other_folder, other] : known_) {
    if (other.folders.contains(folder) && !inputs_.contains(other_folder)) {
      heirs.push_back(other_folder);
    }
  }
  return heirs;
}

}  // namespace snug
