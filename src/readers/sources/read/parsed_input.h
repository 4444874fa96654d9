#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/os/process.h"
#include "base/warnings.h"
#include "cluster/input_record.h"
#include "kube/eks/addon.h"
#include "kube/inventory.h"
#include "kube/workload.h"
#include "sources/read/manifests.h"
#include "sources/read/source_context.h"
#include "sources/read/source_kind.h"
#include "sources/releases/release.h"

namespace snug {

struct KeptObject {
  std::string bundle;
  std::string ns;
  std::shared_ptr<const Doc> doc;
};

// What one input gave, or one part of a long file.
struct ParsedInput {
  Inventory inventory;
  Warnings warnings;
  int objects = 0;  // Those of kinds that snug has no use for too.
  SourceUnknowns unknowns;

  // The graph follows these.
  std::vector<Declared> deployers;   // Flux's and Argo CD's objects.
  std::vector<Declared> references;  // What those may name: sources, ConfigMaps, Secrets' keys.
  std::vector<Release> releases;     // Those that something other than an object declares.
  std::vector<Addon> addons;

  // How far the input itself was read. Its reader calls `fall_to`, and the graph fills in the rest.
  InputRecord record;
  bool is_failed = false;          // None of its objects could be had.
  bool is_listed = true;           // False for a file that turns out to be no source.
  std::vector<InputRecord> parts;  // Further entries of `inputs`. A release gets its own.

  // Real paths of all that it is made of. A plain file among them is not read by itself too, and
  // their literals may be edited.
  std::set<std::string> files;
  std::set<std::string> kustomizations;  // The real folders that were built, bases too.
  std::vector<std::string> overlays;     // Those among them that are deployed, as they are spelled.
  bool is_generated = false;             // A program prints it, so only literals can be edited.
  std::vector<KeptObject> kept;          // Only with `keeps_objects`.

  // Passes over a document that is no Kubernetes object, and says so if a workload is lost.
  void add(const Doc& document, const SourceContext& context);
  void absorb(ParsedInput other);
  // Holds the cuts of every workload so far.
  void hold_cuts(const std::string& label, const std::string& reason);
};

// An autoscaler, LimitRange, quota or ConfigMap that names no namespace, or a variable, is applied
// along with the workloads nearest to it. This moves those of `objects` to the namespace of such
// `workloads`. `unplaced` has the keys of those that name none. Both may be the same inventory.
void place_with_workloads(Inventory& objects, const Inventory& workloads,
                          const std::set<WorkloadKey>& unplaced);

// Whether it is a workload or a deployer that is built or rendered from an excluded file. Other
// objects of such a file still count, since an autoscaler bears on the workloads around it.
bool is_left_out(const Doc& object, const std::string& file, const ManifestOptions& options);

// A template can loop for ever.
constexpr int kMostToolSeconds = 300;

// What a program prints; nothing if there is no such program. If it fails, this throws an Error
// that is `failure` and then the program's own message.
std::optional<std::string> output_of_tool(const Program& program, const std::string& failure,
                                          const std::string& next_step);

// A cause, which starts in lower case and has no full stop, as a sentence.
std::string sentence_of(std::string cause);
// With no full stop.
std::string next_step_of(const Error& error);

}  // namespace snug
