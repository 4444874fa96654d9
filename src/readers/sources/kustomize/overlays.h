#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sources/kustomize/mirror.h"
#include "sources/kustomize/sharing.h"

namespace snug {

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
  std::optional<KustomizedObjects> built;   // With the drafts, once it was needed.
  std::map<std::string, ObjectGoal> goals;  // Keyed as `built` is.

  // Throws Error.
  const KustomizedObjects& objects(const Drafts& drafts);
};

// Edits until each goal is met or has a failure. Every other object of every overlay is built just
// as it was before.
void meet_goals(std::vector<KustomizeOverlay>& overlays, const Sharing& sharing, Drafts& drafts);

}  // namespace snug
