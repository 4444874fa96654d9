#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "cluster/input_record.h"
#include "kube/inventory.h"
#include "kube/workload.h"

namespace snug {

struct History;
struct Graph;
class RenderCache;

// The text of each file that is read as if it were edited, by its real path.
using EditedTexts = std::map<std::string, std::string>;

// A pattern, as in .gitignore, for paths that are neither read nor edited.
struct Exclusion {
  std::string glob;
  std::string folder;  // A real path, from which it starts.
};

struct ManifestOptions {
  std::vector<std::string> paths;  // Files, folders, charts, kustomizations, or "-".
  std::vector<std::string> values;
  std::string release;         // Empty for Helm's default.
  std::string ns = "default";  // Of a release, and of objects that name none.
  std::vector<WorkloadKind> declared_kinds;
  std::string bundle;  // In place of each input's own.
  // Whether the blocks in the values of a release with no chart become workloads.
  bool inline_blocks = false;
  std::function<const History&()> usage;  // What those blocks are matched to. May be empty.

  std::vector<Exclusion> excludes;
  std::vector<std::string> sets;  // For Helm's --set, over the values of every chart.
  std::string kube_version;       // Empty for Helm's default.
  std::string render;             // A shell command that prints the manifests of `paths`.
  bool pulls = false;             // Charts and remote bases may be fetched.

  std::shared_ptr<const EditedTexts> edited;  // May be null.
  std::shared_ptr<RenderCache> cache;         // May be null.
  bool keeps_objects = false;                 // To compare them with those of another read.

  const EditedTexts& edits() const;
  const std::string* edit_of(const std::string& path) const;  // Null if it has none.
  // As `read_text` gives it, or as it is edited.
  std::string text_of(const std::string& path) const;
  // The same options for other paths, with none of those that are for one chart.
  ManifestOptions for_paths(std::vector<std::string> others) const;
};

// What the files leave open, and a cluster could settle.
struct SourceUnknowns {
  // Workloads and releases that are in their namespace only for want of another.
  std::set<WorkloadKey> unplaced;
  // Of workloads whose autoscaler may be set in something that was not read.
  std::multimap<WorkloadKey, Hold> holds;
};

struct Manifests {
  Inventory inventory;
  SourceUnknowns unknowns;
  std::vector<InputRecord> inputs;
  std::shared_ptr<const Graph> graph;
};

// Reads or renders all that the paths deploy. A part that is broken is a failure in `warnings`, and
// the rest is still read. Throws Error only for options that cannot be used.
Manifests read_manifests(const ManifestOptions& options, Warnings& warnings);

// Adds what bears on the numbers of the inventory's workloads and lies in files that -f does not
// name: beside a named file, in the kustomization that builds on an input, or in a folder
// nearby. Such an object has no origin, since it is never edited, and its `bundle` says
// where it was found.
// A file that cannot be read is no failure. If it seems to scale a workload, that gets holds.
std::multimap<WorkloadKey, Hold> add_related_objects(Inventory& inventory,
                                                     const ManifestOptions& options,
                                                     const Graph& graph);

}  // namespace snug
