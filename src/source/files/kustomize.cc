#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "source/files/documents.h"
#include "source/files/paths.h"
#include "source/files/render.h"
#include "source/files/source_lines.h"
#include "source/files/tool.h"

namespace snug {
namespace {

namespace fs = std::filesystem;

// A kustomization in a temporary folder that only wraps the user's. It has kustomize note on each
// object which file it came from.
class Wrapper {
 public:
  explicit Wrapper(const std::string& wrapped) {
    const std::string temporary = environment("TMPDIR");
    folder_ = path_in(temporary.empty() ? "/tmp" : temporary, "snug-XXXXXX");
    if (mkdtemp(folder_.data()) == nullptr) {
      throw Error("cannot make a temporary folder: " + std::string(std::strerror(errno)),
                  "Set TMPDIR to a folder that you can write to");
    }
    folder_ = real_path(folder_);
    way_ = fs::path(real_path(wrapped)).lexically_relative(folder_).string();
  }
  ~Wrapper() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }
  Wrapper(const Wrapper&) = delete;
  Wrapper& operator=(const Wrapper&) = delete;

  void write() const {
    write_file(path_in(folder_, "kustomization.yaml"),
               to_yaml(Doc::map({{"resources", Doc::list({way_})},
                                 {"buildMetadata", Doc::list({"originAnnotations"})}})));
  }

  const std::string& folder() const { return folder_; }

 private:
  std::string folder_;
  std::string way_;
};

std::string build(const std::string& folder, const std::string& shown) {
  const std::string failure = "cannot build the kustomization in " + printable(shown);
  const std::string next_step = "Mend it, or build it with your own flags and give that with -f -";
  auto output = output_of_tool({"kustomize", "build", folder}, failure, next_step);
  if (!output) output = output_of_tool({"kubectl", "kustomize", folder}, failure, next_step);
  if (output) return std::move(*output);
  throw Error(failure + ": neither kustomize nor kubectl is on the PATH", "Install one of them");
}

// Empty for an object that was generated, or that came from another repository.
std::string source_of(const Doc& object, const Wrapper& wrapper, const std::string& path) {
  const Doc& note = object["metadata"]["annotations"]["config.kubernetes.io/origin"];
  const Doc origin = parse_yaml(note.text(), "kustomize's note");
  if (origin["path"].is_null() || !origin["repo"].is_null()) return "";
  const fs::path file = path_in(wrapper.folder(), origin["path"].text());
  return path_in(path, file.lexically_relative(real_path(path)).string());
}

}  // namespace

Harvest build_kustomization(const std::string& path, const ManifestOptions& options) {
  const Wrapper wrapper(path);
  std::string output;
  try {
    wrapper.write();
    output = build(wrapper.folder(), path);
  } catch (const Error&) {
    // Alone, its faults are told in the user's own terms, and an old kustomize can build it.
    output = build(real_path(path), path);
  }

  Harvest harvest;
  SourceLines lines(read_kustomization(path));
  ObjectContext context = context_for(path, options);
  for (const DocumentText& document : split_documents(output)) {
    for_each_object(
        document, "what kustomize builds from " + printable(path), [&](const Doc& object) {
          const Doc placed = lines.placed(object, source_of(object, wrapper, path), context);
          harvest.add(placed, context);
        });
  }
  return harvest;
}

}  // namespace snug
