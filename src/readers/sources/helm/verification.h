#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sources/helm/routes.h"
#include "sources/helm/side_effects.h"

namespace snug {

// A change, in terms of what the chart renders.
struct ChartGoal {
  const Change* change = nullptr;
  std::string object;               // Its id.
  std::optional<std::size_t> site;  // If it changes the resources of a rendered container.
  std::vector<Edit> edits;          // Of other fields.
};

// All that is known of a release once it has been probed.
struct ProbedChart {
  ChartRenderer renderer;
  ChartContents contents;
  std::vector<ContainerSite> sites;
  std::vector<FieldRoute> fields;

  const Doc& today(const std::string& id) const { return object_in(renderer.unchanged(), id); }
};

// The values that meet some goals, and what rendering them showed.
struct Verification {
  std::string fault;                   // A sentence. Empty if the values are verified.
  const ChartGoal* culprit = nullptr;  // Of the fault, where that is known.
  Doc values;
  std::vector<Resources> reached;  // For each site.
  std::set<std::size_t> pinned;    // The sites whose own values were set to keep them as they are.
  std::set<std::string> unremovable;
  std::vector<SideEffect> derived;
  // By site and slot: those that stay, each with the title of a setting that would follow it.
  std::map<std::pair<std::size_t, std::size_t>, std::string> kept;
};

Verification verify_goals(ProbedChart& chart, const std::vector<const ChartGoal*>& goals);

// For one of the goals that were verified.
ChangeOutcome outcome_of(const ProbedChart& chart, const Verification& verified,
                         const ChartGoal& goal);

// A sentence with the patch that meets the goal after rendering, where no value can. With
// `reached`, the values have met all but the rest of its resources.
std::string patch_note(const ProbedChart& chart, const ChartGoal& goal,
                       const Resources* reached = nullptr);

}  // namespace snug
