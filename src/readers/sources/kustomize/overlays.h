#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "kube/edit.h"
#include "sources/edit/drafts.h"
#include "sources/kustomize/build.h"
#include "sources/reach/editable.h"
#include "sources/read/source_tree.h"

namespace snug {

// One edit for each value that differs. A list that loses an item, or gains one with no name, is
// one value.
std::vector<Edit> field_edits(const Doc& built, const Doc& wanted);

// Where `built` is not as `wanted`, if anywhere. Two side effects of a patch, which mean nothing to
// a cluster, pass: it drops nulls, and leaves an empty map where it removed the last key.
std::optional<Path> first_mismatch(const Doc& wanted, const Doc& built,
                                   const std::vector<Edit>& edits);

// Whether a strategic merge patch can name the field alone. It replaces most lists whole.
bool merges_at(const Doc& object, const Path& path);

// A document that has a part in a built object.
struct KustomizeLayer {
  enum class Kind : std::uint8_t { kResource, kMergePatch, kJsonPatch };

  Kind kind = Kind::kResource;
  PatchEntry entry;       // Its file is a real path.
  std::size_t index = 0;  // Among the documents of the file, or of the inline text.
  Doc content;
  Path root;  // Of the object in `content`, which may be a List.
};

// The documents of an overlay's files. Each text is parsed and written once, however many objects
// it holds.
class KustomizeLayers {
 public:
  explicit KustomizeLayers(Drafts& drafts) : drafts_(drafts) {}

  // The object as it was written, if that is on this machine, and then each patch that may apply to
  // it, in order.
  std::vector<KustomizeLayer> of(const KustomizedObject& object,
                                 const Kustomization& kustomization);
  // Takes the layer's `content`.
  void store(const KustomizeLayer& layer);
  // Makes the drafts read as what was stored. Throws Error.
  void write();

 private:
  // A file, or a patch inside one.
  struct Text {
    PatchEntry entry;
    std::vector<Doc> documents;  // Up to the first that does not parse.
    std::set<std::size_t> changed;
  };
  Text& text_of_entry(const PatchEntry& entry);
  std::optional<KustomizeLayer> resource_of(const KustomizedObject& object);

  Drafts& drafts_;
  std::map<std::string, Text> texts_;
};

// Makes one edit of `built` in the layer that sets the field, or for a new field in the one that
// sets those around it. Gives that layer, or null if none that is the overlay's own will do. Only
// a build can tell whether the choice was right. Throws Error.
const KustomizeLayer* edit_in_place(std::span<KustomizeLayer> layers, const Doc& built,
                                    const Edit& edit,
                                    const std::function<bool(const std::string& file)>& is_own);

// From the easiest to read to the surest.
enum class OverlayPatchForm : std::uint8_t {
  kMerge,          // It names its object itself. kustomize searches every object for each `target`.
  kTargetedMerge,  // Both become the next where a merge cannot name a field.
  kJson,
  kTransformer,  // Runs after patchesJson6902, replacements and the other transformers.
};

// Patch files beside a kustomization.
class OverlayPatches {
 public:
  OverlayPatches(const std::string& kustomization_file, Drafts& drafts)
      : file_(kustomization_file), drafts_(drafts) {}

  // Puts the edits of one of `all` in a file, and gives its path. A patch that an earlier run made
  // for the object is added to. `written` is the object in its own file, or null. Throws Error.
  std::string add(const KustomizedObject& object, const Doc& written,
                  const std::vector<Edit>& edits, OverlayPatchForm form,
                  const KustomizedObjects& all);
  // Lists the new ones in the kustomization. Throws Error.
  void write();

 private:
  const std::string& file_;
  Drafts& drafts_;
  std::optional<Doc> kustomization_;
  std::vector<std::pair<const char*, Doc>> entries_;  // Each with the key of its list.
};

// Knows which kustomizations use which files: those that were given, and those in their checkout.
class FileUsers {
 public:
  explicit FileUsers(const SourceTree& sources);

  // Whether something other than `overlay` may deploy that file, so that it must stay as it is.
  bool is_shared(const std::string& real_file, const Kustomization& overlay) const;

  void require_editable(const std::string& file) const { sources_.require_editable(file); }

  // Whether all that may deploy the file is among the overlays. With `sets_numbers`, a base that
  // looks like an environment itself counts too.
  bool are_all_read(const std::string& real_file, const Kustomization& overlay,
                    bool sets_numbers) const;

  // The folders of those that build on `overlay` and were not given. Every edit reaches them.
  std::vector<std::string> unseen_heirs(const Kustomization& overlay) const;

 private:
  const SourceTree& sources_;
  EditableFiles editable_;
  // Real paths.
  std::vector<std::string> named_;
  std::set<std::string> inputs_;
  Checkout checkout_;
  std::set<std::string> deployed_;  // By Argo CD or Flux.
};

struct PlacedField {
  Path path;         // In the built object.
  std::string file;  // A real path.
};

// What one built object is to become, and what came of that.
struct ObjectGoal {
  Doc wanted;
  bool is_met = false;
  std::vector<PlacedField> placed;  // Not those that the edit of another input brought about.
  std::string failure;
};

// A kustomization among the inputs.
struct KustomizeOverlay {
  Kustomization kustomization;
  const ManifestOptions* options = nullptr;
  std::optional<KustomizedObjects> built;   // With the drafts, once it was needed.
  std::map<std::string, ObjectGoal> goals;  // Keyed as `built` is.

  // Throws Error.
  const KustomizedObjects& objects(const Drafts& drafts);
};

// Edits until each goal is met or has a failure. Every other object of every overlay is built just
// as it was before.
void meet_goals(std::vector<KustomizeOverlay>& overlays, const FileUsers& users, Drafts& drafts);

}  // namespace snug
