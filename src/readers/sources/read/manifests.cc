#include "sources/read/manifests.h"

#include <filesystem>

#include "base/os/files.h"

namespace snug {

const EditedTexts& ManifestOptions::edits() const {
  static const EditedTexts kNoEdits;
  return edited ? *edited : kNoEdits;
}

const std::string* ManifestOptions::edit_of(const std::string& path) const {
  if (edits().empty()) return nullptr;
  std::error_code ignored;
  const auto found = edited->find(
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored));
  return found == edited->end() ? nullptr : &found->second;
}

std::string ManifestOptions::text_of(const std::string& path) const {
  const std::string* text = edit_of(path);
  return text != nullptr ? *text : read_text(path);
}

ManifestOptions ManifestOptions::for_paths(std::vector<std::string> others) const {
  return {.paths = std::move(others),
          .ns = ns,
          .declared_kinds = declared_kinds,
          .sets = sets,
          .kube_version = kube_version,
          .pulls = pulls,
          .edited = edited,
          .cache = cache,
          .keeps_objects = keeps_objects};
}

}  // namespace snug
