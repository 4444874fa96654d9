#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/os/scratch_folder.h"
#include "sources/kustomize/kustomization.h"
#include "sources/kustomize/offline.h"

namespace snug {

// One run of kustomize, or else of kubectl. It fetches only with --pull, runs no plugin, and writes
// nothing into the source: where that takes changes, it builds a private copy of the files.
class KustomizeBuild {
 public:
  KustomizeBuild(const Kustomization& kustomization, const ManifestOptions& options);

  // Throws Error.
  std::vector<KustomizedObject> run() const;

  std::set<std::string> files;  // The real paths that it reads.
  // What it is built without, and the charts that it has.
  OfflineKustomization parts;

 private:
  void add_kustomization(const std::string& file, const Doc& doc, bool is_changed);
  std::vector<KustomizedObject> objects(const EditedTexts& texts, bool traces) const;
  std::string output(const EditedTexts& texts, bool traces) const;
  std::string output_of(const std::string& folder) const;
  void fill(const ScratchFolder& mirror, const EditedTexts& texts) const;

  const Kustomization& kustomization_;
  const ManifestOptions& options_;
  EditedTexts texts_;
  std::map<std::string, Doc> documents_;  // Of each kustomization, by its file.
  bool has_charts_ = false;
};

// By group, kind, namespace and name. Their files are real paths.
using KustomizedObjects = std::map<std::string, KustomizedObject>;

// What a kustomization builds once the drafts are written. Throws Error.
KustomizedObjects build_with_drafts(const Kustomization& kustomization, const Drafts& drafts,
                                    const ManifestOptions& options);

}  // namespace snug
