#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sources/helm/field_routes.h"
#include "sources/helm/side_effects.h"

namespace snug {

// A change, in terms of what the chart renders.
struct ChartWish {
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
};

// The values that grant some wishes, and what rendering them showed.
struct Verification {
  std::string fault;                   // A sentence. Empty if the values are verified.
  const ChartWish* culprit = nullptr;  // Of the fault, where that is known.
  Doc values;
  std::vector<Resources> reached;  // For each site.
  std::set<std::size_t> pinned;    // The sites whose own values were set to keep them as they are.
  std::set<std::string> unremovable;
  std::vector<SideEffect> derived;
  // By site: requests that are not cut, each with the title of a setting that would follow it.
  std::map<std::pair<std::size_t, Resource>, std::string> kept;
};

Verification try_wishes(ProbedChart& chart, const std::vector<const ChartWish*>& wishes);

}  // namespace snug
