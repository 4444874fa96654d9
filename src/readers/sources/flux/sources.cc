#include "sources/flux/sources.h"

#include <algorithm>

#include "base/os/paths.h"
#include "base/text.h"

namespace snug {
namespace {

std::string folder_in_repository(const Declared& deployer, const Doc& source_ref,
                                 const std::string& path, const References& references) {
  const Declared* source = references.find(deployer, source_ref);
  // `flux bootstrap` gives that name to the repository itself.
  const bool is_bootstrapped = source_ref["name"].text() == "flux-system";
  std::string address = is_bootstrapped ? "" : source_ref["name"].text();
  if (source != nullptr && source->meta.kind == "GitRepository" && !is_bootstrapped) {
    address = source->object["spec"]["url"].text();
  } else if (path_in(".", "./" + path) != ".") {
    address.clear();  // An artifact is often made from this very repository.
  }
  return Repository(deployer).find_folder(address, path);
}

// An ArtifactGenerator copies folders: `{from: "@repo/apps/**", to: "@artifact/base/"}`.
std::string folder_in_artifact(const Declared& artifact, const std::string& path,
                               const References& references) {
  const std::string wanted = path_in("/", "./" + path + "/.");
  std::string folder;
  for (const Doc& copy : artifact.object["copy"]) {
    const std::string& from = copy["from"].text();
    const std::string& to = copy["to"].text();
    const std::size_t slash = from.find('/');
    if (!from.starts_with('@') || !to.starts_with("@artifact/") || slash == std::string::npos)
      continue;
    const std::string inner =
        from.substr(slash, from.size() - slash - (from.ends_with("/**") ? 3 : 0));
    // A folder that is named with no glob is copied as a folder.
    const std::string place =
        path_in("/", "." + to.substr(to.find('/')) + "/" +
                         (from.ends_with("/**") ? "." : last_name_of(path_in(".", "." + inner))));
    const Doc& sources = artifact.object["sources"];
    const auto source = std::ranges::find(sources, from.substr(1, slash - 1),
                                          [](const Doc& one) { return one["alias"].text(); });
    if (source == sources.end() || !lies_in(wanted + "/", place)) continue;
    const std::string found = folder_in_repository(
        artifact, *source, inner + "/" + wanted.substr(place.size()), references);
    if (!found.empty()) folder = found;
  }
  return folder;
}

}  // namespace

std::string folder_in_source(const Declared& deployer, const Doc& source_ref,
                             const std::string& path, const References& references) {
  const Declared* source = references.find(deployer, source_ref);
  if (source != nullptr && source->object["copy"].is_list())
    return folder_in_artifact(*source, path, references);
  return folder_in_repository(deployer, source_ref, path, references);
}

}  // namespace snug
