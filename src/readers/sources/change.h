#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/edit.h"
#include "kube/workload.h"

namespace snug {

struct ResourcesChange {
  std::string container;
  Role role = Role::kApp;
  bool injected = false;  // It is in no template.
  Resources written;      // Today, in the template. For an injected container, in the pod.
  Resources before;       // Today, as the pod gets it.
  Resources after;        // To be written. A value that equals `written` keeps its text.
};

// What `fix` wants of one object, wherever that is written. It points into a ClusterState.
struct Change {
  const Workload* workload = nullptr;  // Null for an autoscaler whose target was not read.
  const Meta* object = nullptr;        // It holds the pod template, or is the autoscaler.
  std::optional<ResourcesChange> resources;
  std::vector<Edit> edits;  // Of other fields, from the object's root.
  // For the EKS CoreDNS add-on: the same change, from the root of its configuration values.
  std::vector<Edit> addon_edits;
  // Changes that share one are safe only together, like a request and its HPA's target. 0 is none.
  int group = 0;
  std::vector<std::string> rules;     // What asks for it, as --only takes them.
  std::vector<std::string> reasons;   // Sentences, with the evidence.
  std::vector<std::string> cautions;  // Sentences to read before merging.
  // What it adds to a month's bill; a saving is negative. Nothing without a price.
  std::optional<double> monthly_change;
};

// What became of a Change.
struct ChangeOutcome {
  enum class State : std::uint8_t {
    kLeft,     // `notes` says why.
    kEdited,   // In its source, and verified.
    kPatched,  // In a patch file, which the user applies with `command`.
  };
  State state = State::kLeft;
  std::string file;
  std::string where;  // In that file: "controller.resources".
  // What the container's template then has, where a shared value makes that differ from `after`.
  std::optional<Resources> reached;
  std::string command;
  std::vector<std::string> notes;  // Sentences. Among them is what else changes with it.
};

}  // namespace snug
