#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/doc.h"

namespace snug {

struct PatchEntry {
  std::string file;  // The kustomization's own, if the patch is inline.
  Doc inline_text;
  Doc target;
};

// What a kustomization refers to on this machine, through all its bases and components.
struct Kustomization {
  std::string file;
  bool is_component = false;
  std::vector<PatchEntry> patches;  // In the order in which they apply.
  // Real paths.
  std::set<std::string> folders;  // Not its own.
  std::set<std::string> resources;
  std::set<std::string> other_files;  // Patches, generators' data and the like.
};

// The folder's kustomization file, or empty.
std::string kustomization_file_in(const std::string& folder);

// A file that cannot be read refers to nothing: building it reports the fault.
Kustomization read_kustomization(const std::string& folder);

}  // namespace snug
