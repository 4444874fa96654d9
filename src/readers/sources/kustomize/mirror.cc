#include "sources/kustomize/mirror.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/os/scratch_folder.h"
#include "kube/workload_kinds.h"

namespace snug {
namespace {

namespace fs = std::filesystem;

// Each file lies at its real path below the mirror's root. A link on the way is made anew and leads
// to the copy, so nothing in the mirror leads out of it.
void copy_file(const std::string& spelling, const ScratchFolder& mirror) {
  const fs::path path = fs::path(spelling).lexically_normal();
  if (!is_file(path)) return;
  fs::path real = "/";
  std::error_code ignored;  // The build says what is missing.
  for (const fs::path& name : path.relative_path()) {
    real /= name;
    if (!fs::is_symlink(real, ignored)) continue;
    const fs::path link = mirror.path() + real.string();
    real = real_path(real);
    fs::create_directories(link.parent_path(), ignored);
    fs::create_symlink(mirror.path() + real.string(), link, ignored);
  }
  if (!is_file(mirror.path() + real.string())) mirror.write(real.relative_path(), read_file(real));
}

std::string without(std::string text, const std::string& part) {
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at)) {
    text.erase(at, part.size());
  }
  return text;
}

std::string identity_of(const Doc& object) {
  return fmt::format("{}/{}/{}/{}", group_of(object["apiVersion"].text()), object["kind"].text(),
                     object.at_path("metadata.namespace").text(), name_of_object(object));
}

}  // namespace

KustomizedObjects build_with_drafts(const Kustomization& kustomization, const Drafts& drafts) {
  const ScratchFolder mirror;
  for (const std::string& spelling : kustomization.spellings) copy_file(spelling, mirror);
  for (const FileChange& change : drafts.changes()) {
    if (is_folder(mirror.path() + folder_of(change.path))) {
      mirror.write(fs::path(change.path).relative_path(), change.after);
    }
  }
  const std::string folder = folder_of(kustomization.file);
  KustomizedObjects objects;
  try {
    for (KustomizedObject& object : run_kustomize(mirror.path() + real_path(folder), folder)) {
      object.file = without(real_path(object.file), mirror.path());
      const std::string identity = identity_of(object.doc);
      objects[identity] = std::move(object);
    }
  } catch (const Error& error) {
    throw Error(without(error.cause(), mirror.path()), "Make the change by hand");
  }
  return objects;
}

}  // namespace snug
