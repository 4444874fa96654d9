#include "sources/read/source_tree.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/reach/unread_users.h"
#include "sources/reach/vendored.h"
#include "sources/read/documents.h"
#include "sources/read/excludes.h"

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

// The checksum covers the values that are not encrypted too.
bool is_sealed_by_sops(const std::string& file) {
  const std::string text = text_if_small(file);
  return (contains(text, "mac: ENC[") || contains(text, R"("mac": "ENC[)")) &&
         !contains(text, "mac_only_encrypted: true");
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

const Graph& SourceTree::graph() const {
  if (graph_) return *graph_;
  ManifestOptions again = static_cast<const ManifestOptions&>(*this);
  // A pipe can be read only once, and the last values file may be yet to be made.
  std::erase_if(again.paths,
                [](const std::string& path) { return !is_file(path) && !is_folder(path); });
  std::erase_if(again.values, [&](const std::string& file) {
    return !is_file(file) && edit_of(file) == nullptr;
  });
  Warnings given_before;
  graph_ = read_manifests(again, given_before).graph;
  return *graph_;
}

SourceTree SourceTree::with_texts(std::shared_ptr<const EditedTexts> texts) const {
  SourceTree tree(*this, nullptr);
  tree.edited = std::move(texts);
  tree.keeps_objects = true;
  tree.inline_blocks = false;
  tree.is_measured = is_measured;
  tree.users_ = users_;
  tree.unread_users_ = unread_users_;
  return tree;
}

void SourceTree::require_editable(const std::string& file) const {
  const std::string real = real_path(file);
  if (!is_file(real)) return;
  const auto holds_it = [&](const std::string& path) {
    return lies_in(real + "/", real_path(path));
  };
  const auto is_its_input = [&](const Input& input) { return input.named && holds_it(input.path); };
  // A link in a named folder makes its target one of the inputs.
  const bool is_named = std::ranges::any_of(paths, holds_it) ||
                        std::ranges::any_of(values, holds_it) ||
                        std::ranges::any_of(inputs(), is_its_input) || graph().units.contains(real);
  if (!is_named) {
    throw Error("It is set in " + shown_path(real) + ", which -f does not name",
                "Name that too, or run snug at the repository's root");
  }
  if (is_excluded(real, *this))
    throw Error(shown_path(real) + " is excluded", "Make the change by hand");
  if (is_sealed_by_sops(real)) {
    throw Error(shown_path(real) + " is encrypted with SOPS, and an edit would break its checksum",
                "Make the change with 'sops edit', or patch it from an overlay");
  }
  const auto& saved = graph().saved_outputs;
  if (const std::string why = saved.contains(real)
                                  ? "seems to be the saved output of " + saved.at(real)
                                  : why_not_own(real);
      !why.empty()) {
    throw Error(shown_path(real) + " " + why + ", so an edit would not last",
                "Change what it is made from, or patch it from an overlay");
  }
}

const UnreadUsers& SourceTree::unread_users() const {
  if (!unread_users_) unread_users_ = std::make_shared<const UnreadUsers>(*this);
  return *unread_users_;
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
  for (const auto& [real, folder] : graph().overlays) found.inputs.insert(real);
  for (const std::string& file : values) {
    if (is_file(file)) folders.insert(folder_of(file));
  }
  for (const std::string& folder : folders) found.checkout.add(folder);
  found.deployers = find_deployers(found.checkout);
  for (const std::string& file : found.checkout.yaml_files()) {
    if (real_path(file) != file && !spellings.contains(file)) found.links[real_path(file)] = file;
  }
  users_ = std::make_shared<const SourceUsers>(std::move(found));
  return *users_;
}

}  // namespace snug
