#include <fmt/format.h>

#include <filesystem>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/os/scratch_folder.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/workload_kinds.h"
#include "sources/kustomize/kustomization.h"
#include "sources/read/parsed_input.h"

namespace snug {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOriginNote = "config.kubernetes.io/origin";

std::string build(const std::string& folder, const std::string& shown) {
  const std::string failure = "cannot build the kustomization in " + printable(shown);
  const std::string next_step = "Mend it, or build it with your own flags and give that with -f -";
  auto output = output_of_tool({"kustomize", "build", folder}, failure, next_step);
  if (!output) output = output_of_tool({"kubectl", "kustomize", folder}, failure, next_step);
  if (output) return std::move(*output);
  throw Error(failure + ": neither kustomize nor kubectl is on the PATH", "Install one of them");
}

KustomizedObject traced(const Doc& object, const ScratchFolder& wrapper,
                        const std::string& folder) {
  const Path note = path_of("metadata.annotations") + Path{{kOriginNote}};
  const Doc origin =
      parse_yaml(object["metadata"]["annotations"][kOriginNote].text(), "kustomize's note");
  KustomizedObject one{edited(object, {.path = note, .drops_empty_parent = true})};
  if (origin["path"].is_null() || !origin["repo"].is_null()) return one;
  const fs::path file = path_in(wrapper.path(), origin["path"].text());
  one.file = path_in(folder, file.lexically_relative(real_path(folder)).string());
  return one;
}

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
                     namespace_of(object), name_of_object(object));
}

}  // namespace

std::vector<KustomizedObject> run_kustomize(const std::string& folder, const std::string& shown) {
  // A kustomization that only wraps the user's has kustomize note each object's file.
  const ScratchFolder wrapper;
  const std::string way = fs::path(real_path(folder)).lexically_relative(wrapper.path()).string();
  std::string output;
  try {
    wrapper.write("kustomization.yaml",
                  to_yaml(Doc::map({{"resources", Doc::list({way})},
                                    {"buildMetadata", Doc::list({"originAnnotations"})}})));
    output = build(wrapper.path(), shown);
  } catch (const Error&) {
    // Alone, its faults are told in the user's own terms, and an old kustomize can build it.
    output = build(real_path(folder), shown);
  }
  std::vector<KustomizedObject> objects;
  for (const DocumentText& document : split_documents(output)) {
    for_each_object(document, "what kustomize builds from " + printable(shown),
                    [&](const Doc& object) { objects.push_back(traced(object, wrapper, folder)); });
  }
  return objects;
}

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
