#include "sources/read/source_tree.h"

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

void Checkout::add(const std::string& folder) {
  const std::string start = real_path(folder);
  if (const std::string repository = repository_of(start); repository != "/") {
    search(start, kAnyDepth);
    return search(repository, kAnyDepth);
  }
  search(start, is_everyones(start) ? 0 : kDepthWithNoRepository);
  for (const std::string& above : {folder_of(start), real_path(".")}) {
    if (lies_in(start, above) && !is_everyones(above)) search(above, kDepthWithNoRepository);
  }
}

void Checkout::search(const std::string& folder, int depth) {
  const auto [entry, is_new] = searched_.try_emplace(folder, depth);
  if (!is_new && entry->second >= depth) return;
  entry->second = depth;
  if (is_new && has_kustomization(folder)) {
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

const std::vector<Input>& SourceTree::inputs() const {
  Warnings given_before;
  return inputs_ ? *inputs_ : inputs_.emplace(find_inputs(paths, given_before));
}

const SourceUsers& SourceTree::users() const {
  if (users_) return *users_;
  SourceUsers found;
  std::set<std::string> folders;
  std::set<std::string> spellings;
  for (const Input& input : inputs()) {
    if (!is_file(input.path) && !is_folder(input.path)) continue;
    found.inputs.insert(real_path(input.path));
    folders.insert(is_folder(input.path) ? input.path : folder_of(input.path));
    spellings.insert(path_in(real_path(folder_of(input.path)), last_name_of(input.path)));
  }
  for (const std::string& file : values) {
    if (is_file(file)) folders.insert(folder_of(file));
  }
  for (const std::string& folder : folders) found.checkout.add(folder);
  found.deployers = find_deployers(found.checkout);
  for (const std::string& file : found.checkout.yaml_files()) {
    if (real_path(file) != file && !spellings.contains(file)) found.links[real_path(file)] = file;
  }
  return users_.emplace(std::move(found));
}

}  // namespace snug
