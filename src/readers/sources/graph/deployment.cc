// Reading a folder as Flux or Argo CD applies it.

#include <algorithm>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/generators/jsonnet.h"
#include "sources/graph/deployers.h"
#include "sources/kustomize/kustomization.h"
#include "sources/read/excludes.h"

namespace snug {
namespace {

Kustomization kustomization_of(const Deployment& deployment, const Declared& deployer) {
  return read_kustomization(deployment.folder, deployment.additions, deployer.context);
}

// A kustomization that Flux makes is no source. An object's is the file or folder that it lists.
class ListedSources {
 public:
  explicit ListedSources(const Deployment& deployment) {
    if (has_kustomization(deployment.folder)) return;
    for (const Doc& entry : deployment.additions["resources"]) {
      const std::string path = real_path(path_in(deployment.folder, entry.text()));
      if (!is_folder(path)) sources_[path] = path;
      if (!is_folder(path)) continue;
      for (const std::string& file : read_kustomization(path).resources)
        sources_.emplace(file, path);
      folders.push_back(path_in(deployment.folder, entry.text()));
    }
  }

  std::string source_for(const std::string& file, const std::string& otherwise) const {
    const auto found = sources_.find(real_path(file));
    return found == sources_.end() ? otherwise : found->second;
  }

  std::vector<std::string> folders;

 private:
  std::map<std::string, std::string> sources_;
};

ParsedInput build_deployment(const Deployment& deployment, const Declared& deployer,
                             const std::string& mark, const ManifestOptions& options) {
  const ListedSources listed(deployment);
  const std::string folder = real_path(deployment.folder);
  SourceContext context = context_for(deployment.folder, options);
  context.bundle = folder + mark;
  Substitution substitution(deployment.variables, deployer);
  ParsedInput parsed = build_kustomization(kustomization_of(deployment, deployer), context, options,
                                           [&](const Doc& object, SourceContext& own) {
                                             own.bundle =
                                                 listed.source_for(own.file, folder) + mark;
                                             return substitution.applied_to(object);
                                           });
  substitution.note_doubts(parsed);
  parsed.overlays = has_kustomization(folder) ? std::vector{deployment.folder} : listed.folders;
  return parsed;
}

ParsedInput read_deployed_jsonnet(const std::string& file, const Deployment& deployment,
                                  const ManifestOptions& options) {
  ParsedInput parsed = read_jsonnet(file, deployment.jsonnet, options);
  std::string& reason = parsed.record.reason;
  if (!reason.empty()) reason = "It deploys " + printable(file) + ". " + reason;
  return parsed;
}

}  // namespace

std::set<std::string> covered_by(const Deployment& deployment, const Declared& deployer) {
  std::set<std::string> covered;
  for (const std::string& file : deployment.files) covered.insert(real_path(file));
  if (deployment.additions.is_null()) return covered;
  Kustomization kustomization = kustomization_of(deployment, deployer);
  covered = kustomization.all_files();
  covered.merge(kustomization.folders);
  if (has_kustomization(deployment.folder)) covered.insert(kustomization.real_folder());
  return covered;
}

ParsedInput read_deployment(const Deployment& deployment, const Declared& deployer,
                            const std::string& id, const ManifestOptions& options) {
  const std::string mark = std::string(kDeployerMark) + id;
  ManifestOptions own = options.for_paths({});
  own.excludes = options.excludes;
  if (!deployment.ns.empty()) own.ns = deployment.ns;
  ParsedInput parsed;
  if (!deployment.additions.is_null()) parsed = build_deployment(deployment, deployer, mark, own);
  for (const std::string& file : deployment.files) {
    if (is_excluded(file, options)) continue;
    own.bundle = real_path(file) + mark;
    parsed.absorb(has_manifest_extension(file) ? kPlainSource.read({&kPlainSource, file}, own)
                                               : read_deployed_jsonnet(file, deployment, own));
    parsed.files.insert(real_path(file));
  }
  if (!deployment.ns.empty()) parsed.unknowns.unplaced.clear();
  return parsed;
}

}  // namespace snug
