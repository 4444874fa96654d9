#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/doc.h"
#include "kube/edit.h"
#include "sources/edit/drafts.h"
#include "sources/read/documents.h"
#include "sources/read/source_context.h"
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

  Doc additions;  // What a controller adds to its file before the build. Null for nothing.

  bool uses(const std::string& real_file) const;
  std::set<std::string> all_files() const;
  std::string real_folder() const;
};

// Empty if the folder has none.
std::string kustomization_file_in(const std::string& folder);
bool has_kustomization(const std::string& folder);

// A file that cannot be read refers to nothing: building it reports the fault.
Kustomization read_kustomization(const std::string& folder);
// As Flux and Argo CD change it. The folder need not have one. `context` places the additions.
Kustomization read_kustomization(const std::string& folder, const Doc& additions,
                                 const ObjectContext& context);
// Lists are added to, and other fields replaced.
Doc with_additions(Doc kustomization, const Doc& additions);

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

// Changes an object and its context on their way from the build. Nothing leaves the object out.
using ObjectFilter = std::function<std::optional<Doc>(const Doc&, SourceContext&)>;

// Builds it, and gives each value the file and line that it comes from. A failure is an Error only
// where nothing was left out of the build.
ParsedInput build_kustomization(const Kustomization& kustomization, const SourceContext& context,
                                const ManifestOptions& options, const ObjectFilter& filter = {});
ParsedInput read_kustomize_input(const Input& input, const ManifestOptions& options);

}  // namespace snug
