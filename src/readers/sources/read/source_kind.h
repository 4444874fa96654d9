#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "sources/change.h"
#include "sources/read/manifests.h"

namespace snug {

class Drafts;
struct ParsedInput;
struct PatchInput;
struct SourceKind;

// Something that is read or rendered as one.
struct Input {
  const SourceKind* kind = nullptr;
  std::string path;
  bool named = false;  // The user gave it; it was not found in a folder.
  bool beside_kustomization = false;
};

// How one kind of source is found, read and edited. Each has a folder in sources/. One that is
// written inside other objects, as a HelmRelease is, has only the last two.
struct SourceKind {
  InputRecord::Type type = InputRecord::Type::kManifest;
  bool (*is_its_folder)(const std::string& folder) = nullptr;
  bool (*is_its_file)(const std::string& path) = nullptr;
  bool joins_its_files = false;  // All of them in one folder are one input, which is that folder.
  // It reads files through `text_of`, and writes nothing into the source. It throws Error for a
  // source that is broken. One that only cannot be read here falls short in its `record`.
  ParsedInput (*read)(const Input&, const ManifestOptions&) = nullptr;

  // A change that no kind can make is tried on the literals of its files.
  bool (*claims)(const Change&, const PatchInput&) = nullptr;
  // Gives one outcome for each change, in order. Only edits that it has verified stay in the
  // drafts. What it cannot do is an outcome, not an Error.
  std::vector<ChangeOutcome> (*apply)(std::span<const Change* const>, const PatchInput&,
                                      Drafts&) = nullptr;
};

extern const SourceKind kReleaseSource;    // The values of a release, in the layer that sets each.
extern const SourceKind kTerraformSource;  // Edits go to the literal behind a number.
extern const SourceKind kAddonSource;      // The values of EKS's CoreDNS add-on.
extern const SourceKind kHelmSource;       // Edits go to the last --values, or else to values.yaml.
extern const SourceKind kKustomizeSource;  // Edits go where a value is set, or to a new patch.
extern const SourceKind kHelmfileSource;   // Its releases, in each of its environments.
extern const SourceKind kJsonnetSource;    // A file that prints objects.
extern const SourceKind kGeneratorSource;  // What only --render may run. It is named as unread.
extern const SourceKind kCommandSource;    // What --render prints.
extern const SourceKind kPlainSource;      // YAML and JSON files, which are edited in place.
extern const SourceKind kLiveSource;       // Objects of a cluster. Each gets a patch file.

// A folder, a file or a change goes to the first that takes it.
inline constexpr std::array kSourceKinds{
    &kReleaseSource,    //
    &kTerraformSource,  //
    &kAddonSource,      //
    &kHelmSource,       //
    &kKustomizeSource,  //
    &kHelmfileSource,   //
    &kJsonnetSource,    //
    &kGeneratorSource,  //
    &kCommandSource,    //
    &kPlainSource,      //
    &kLiveSource,
};

// What the paths hold, each thing once. A chart stands for its templates, and a kustomization for
// its bases and patches.
std::vector<Input> find_inputs(const ManifestOptions& options, Warnings& warnings);

std::vector<std::string> paths_of(const SourceKind& kind, std::span<const Input> inputs);

}  // namespace snug
