#include "sources/kustomize/build.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/os/input_guard.h"
#include "base/os/paths.h"
#include "base/os/scratch_folder.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/kustomize/source_lines.h"
#include "sources/read/documents.h"
#include "sources/read/render.h"
#include "sources/read/tool.h"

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

ParsedInput build_kustomization(const std::string& path, const ManifestOptions& options) {
  ParsedInput parsed;
  const Kustomization kustomization = read_kustomization(path);
  std::ranges::for_each(kustomization.spellings, note_input);
  SourceLines lines(kustomization);
  ObjectContext context = context_for(path, options);
  for (const KustomizedObject& object : run_kustomize(path, path)) {
    const Doc placed = lines.placed(object.doc, object.file, context);
    parsed.add(placed, context);
  }
  return parsed;
}

}  // namespace snug
