#pragma once

#include <string>
#include <vector>

#include "kube/object_context.h"

namespace snug {

struct ManifestOptions;

struct SourceContext : ObjectContext {
  bool keeps_objects = false;
};

// For the objects of the file, chart or kustomization at `path`.
SourceContext context_for(const std::string& path, const ManifestOptions& options);

// With its kind, namespace, origin and bundle.
Meta meta_in(const Doc& object, const ObjectContext& context);

// An object that is kept whole, because it deploys others or serves one that does.
struct Declared {
  Doc object;
  SourceContext context;
  Meta meta;
  // The input that leads to it, as a real path, and then each deployer on the way.
  std::vector<std::string> lineage;
  bool is_placed = false;    // If it names no namespace, its own deployer gives it one.
  bool is_made = false;      // By an ApplicationSet, so it stands in no file as it is.
  bool is_open = false;      // That set makes any number of it, or a part of it is not known.
  bool lacks_patch = false;  // That part is the set's templatePatch.

  // "the HelmRelease shop"
  std::string subject() const;
};

// A bundle is the real path of a source. These marks follow it where one source is deployed in
// several ways.
constexpr std::string_view kDeployerMark = "/#by ";
constexpr std::string_view kReleaseMark = "/#release ";

bool is_release_bundle(const std::string& bundle);

// The file or folder that a Flux Kustomization or an Application deploys. Others stay as they are.
std::string source_of(const std::string& bundle);

}  // namespace snug
