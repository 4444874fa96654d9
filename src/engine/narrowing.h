#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/analysis.h"

// A part of an overview. Each container keeps its numbers, and every total is that of the part.
// Node pools are left out, since they are sized on all pods. The part shares the objects and the
// summaries of the whole, and may outlive it. `policy` is the one that the whole was made with.
namespace snug {

// As -n and --workload name them. An empty list leaves nothing out.
struct Filter {
  std::vector<std::string> namespaces;
  std::vector<std::string> workloads;

  bool is_empty() const { return namespaces.empty() && workloads.empty(); }
  bool selects(const WorkloadKey& key) const;
};

Analysis filtered(const Analysis& whole, const Filter& filter, const Policy& policy);

using Namespaces = std::set<std::string, std::less<>>;

// Those that have a workload or a finding, and so something for `confined` to show.
Namespaces namespaces_of(const Analysis& whole);

// For someone who may learn no name or figure of any other namespace. It also leaves out cluster
// DNS, where the history came from, and all that came from files, which RBAC says nothing about.
Analysis confined(const Analysis& whole, const Namespaces& visible, const Policy& policy);

}  // namespace snug
