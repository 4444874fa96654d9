#include "sources/kustomize/sharing.h"

#include <algorithm>

#include "base/os/paths.h"
#include "sources/gitops/deployers.h"

namespace snug {
namespace {

std::string real_folder_of(const Kustomization& one) { return real_path(folder_of(one.file)); }

std::vector<std::string> real_folders_among(const std::vector<std::string>& paths,
                                            std::vector<std::string> folders = {}) {
  for (const std::string& path : paths) {
    if (is_folder(path)) folders.push_back(real_path(path));
  }
  return folders;
}

}  // namespace

Sharing::Sharing(const std::vector<std::string>& named, const std::vector<std::string>& inputs)
    : named_(real_folders_among(named)), checkout_(real_folders_among(inputs, named_)) {
  for (const std::string& input : inputs) inputs_.insert(real_path(input));
  for (const Deployer& one : find_deployers(checkout_)) deployed_.insert(one.folder);
}

bool Sharing::is_shared(const std::string& real_file, const Kustomization& overlay) const {
  const std::string folder = real_folder_of(overlay);
  const bool is_inside = lies_in(real_file, folder);
  const auto holds_file = [&](const std::string& named) { return lies_in(real_file, named); };
  if (!is_inside && std::ranges::none_of(named_, holds_file)) return true;
  if (repository_of(real_file) != repository_of(folder)) return true;  // A submodule.
  return std::ranges::any_of(checkout_.kustomizations(), [&](const auto& entry) {
    const auto& [other_folder, other] = entry;
    if (other_folder == folder || other.folders.contains(folder)) return false;
    if (!other.is_readable) return !is_inside;
    if (!other.uses(real_file)) return false;
    return !overlay.folders.contains(other_folder) || inputs_.contains(other_folder) ||
           is_overlay_beside(other, folder) || deployed_.contains(other_folder) ||
           (!other.ns.empty() && !overlay.ns.empty() && other.ns != overlay.ns);
  });
}

std::vector<std::string> Sharing::unseen_heirs(const Kustomization& overlay) const {
  std::vector<std::string> heirs = checkout_.users_of(real_folder_of(overlay));
  std::erase_if(heirs, [&](const std::string& heir) { return inputs_.contains(heir); });
  return heirs;
}

}  // namespace snug
