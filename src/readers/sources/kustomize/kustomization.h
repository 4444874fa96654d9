#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/doc.h"
#include "kube/edit.h"
#include "sources/edit/drafts.h"
#include "sources/read/documents.h"
#include "sources/read/source_kind.h"

namespace snug {

struct PatchEntry {
  std::string file;  // The one that holds it, if the patch is inline.
  Doc inline_text;
  Doc target;
  // For one that is inline: which of the file's documents has it, and where.
  std::size_t document = 0;
  Path place;
};

// What a kustomization refers to on this machine, through all its bases and components.
struct Kustomization {
  std::string file;
  bool is_readable = false;
  bool is_component = false;
  std::string ns;                   // The one that it sets itself.
  bool renames = false;             // It adds a prefix or a suffix.
  std::vector<PatchEntry> patches;  // In the order in which they apply.
  // Real paths.
  std::set<std::string> folders;  // Not its own.
  std::set<std::string> resources;
  std::set<std::string> other_files;  // Patches, generators' data, its bases' own files.
  // Every file that a build reads, as an absolute path with the links that it is reached through.
  std::set<std::string> spellings;

  bool uses(const std::string& real_file) const;
  std::string real_folder() const;
};

bool has_kustomization(const std::string& folder);

// A file that cannot be read refers to nothing: building it reports the fault.
Kustomization read_kustomization(const std::string& folder);

// Like a staging overlay that production, in `folder`, builds on: it is likely deployed too.
bool is_overlay_beside(const Kustomization& inner, const std::string& folder);

// A target's name or kind may be a regular expression.
inline bool is_pattern(const std::string& text) {
  return text.find_first_of("*+?|[(^$") != std::string::npos;
}

// Of the objects in a file, the one that rates highest became `built`. 0 if `written` cannot have.
std::size_t likeness(const Doc& written, const Doc& built);

// Whether a patch applies to the object that was `written` and became `built`. It may say yes too
// often, so trust a patch only where it has the built value.
bool may_apply(const Doc& patch, const Doc& target, const Doc& written, const Doc& built);

struct KustomizedObject {
  Doc doc;
  std::string file;  // Empty if it was generated, or came from another repository.
};

// Runs kustomize, or else kubectl. Throws an Error that calls the folder `shown`.
std::vector<KustomizedObject> run_kustomize(const std::string& folder, const std::string& shown);

// By group, kind, namespace and name. Their files are real paths.
using KustomizedObjects = std::map<std::string, KustomizedObject>;

// What a kustomization builds once the drafts are written. It is built in a private copy of the
// files that it reads. Throws Error.
KustomizedObjects build_with_drafts(const Kustomization& kustomization, const Drafts& drafts);

// Builds it, and gives each value the file and line that it comes from.
ParsedInput build_kustomization(const Input& input, const ManifestOptions& options);

}  // namespace snug
