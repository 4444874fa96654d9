#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sources/change.h"
#include "sources/literals/probe.h"

namespace snug {

// A change, in terms of what the sources render.
struct LiteralGoal {
  const Change* change = nullptr;
  std::string object;  // Its id.
  std::optional<std::size_t> site;
  Resources wanted;
  // Its numbers outside a container's resources: each one's index among the probed fields.
  std::map<std::size_t, std::string> fields;
  bool is_exact = true;   // It is met whole or not at all.
  ChangeOutcome outcome;  // So far, the notes that go with its edit.
};

struct LiteralScene {
  const Rendering& today;
  const std::vector<ContainerSite>& sites;
  const LiteralFiles& files;
  const LiteralRoutes& routes;
};

// The edits for some goals, and what should come of them.
struct LiteralPlan {
  std::vector<TextSplice> splices;
  std::map<std::size_t, Resources> planned;  // For each site that changes.
  // For each goal that is met, at least in part: its own splices.
  std::map<const LiteralGoal*, std::set<std::size_t>> met;
  // Whole sentences.
  std::map<const LiteralGoal*, std::vector<std::string>> shortfalls;
  std::map<const LiteralGoal*, std::string> refused;
};

// A literal that feeds several containers gets the largest need. One that is not to change needs
// what it has, and a limit goes only if it goes for all.
LiteralPlan plan_literals(const LiteralScene& scene, std::vector<const LiteralGoal*> goals);

}  // namespace snug
