#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sources/graph/deployers.h"
#include "sources/graph/graph.h"

namespace snug {

// One step from an input to what runs. It is an input, a deployer, a deployment or a release.
struct SourceNode {
  std::string key;  // Of its unit.
  SourceNode* parent = nullptr;
  SourceNode* root = nullptr;  // Its input's.
  SourceNode* top = nullptr;   // On its way, the one just below that.

  const Input* input = nullptr;
  const Declared* deployer = nullptr;  // A deployment has its parent's.
  std::optional<Deployment> deployment;
  std::optional<Release> release;

  bool is_done = false;
  bool waits = false;
  bool is_whole = true;  // Of a deployer: all that it deploys from the repository is known.
  ParsedInput parsed;
  std::vector<const Declared*> used;

  // The real paths of the inputs that it stands for, or will once it is done.
  std::set<std::string> covers;
  // Of an input. `is_live` is false if something else deploys it, and so says how it runs.
  bool is_live = true;
  bool is_covered = false;          // By anything, live or not.
  SourceNode* successor = nullptr;  // Its own deployer that deploys it, as Flux's first one does.

  bool is_deployer() const { return deployer != nullptr && !deployment; }
  bool counts() const {
    return root->is_live && (root->successor == nullptr || root->successor == top);
  }
};

// The inputs come first.
using SourceNodes = std::deque<SourceNode>;

// Decides which inputs are live.
void settle_inputs(SourceNodes& nodes);

// Takes what the nodes that count have given.
Manifests gather(SourceNodes& nodes, std::vector<Input> inputs, const ManifestOptions& options,
                 Warnings& warnings);

}  // namespace snug
