#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/finding.h"
#include "fix/fix.h"
#include "unit/scenario.h"

namespace snug {

// Objects as if read from one file, which `fix` plans for and then edits.
struct Fixing {
  explicit Fixing(const std::string& yaml);

  std::vector<Doc> objects;
  std::map<std::string, Summary> history;  // By container, of the workload "app".
  Policy policy;
  FixOptions options;

  ClusterState state() const;
  // Its changes point into `read`, until the next run.
  FixPlan run();
  std::vector<Finding> check() const;
  // Of a container of the first object, in flow style.
  std::string resources(const std::string& container = "main") const;

  std::optional<ClusterState> read;
};

FixPlan plan_for(const ClusterState& state, const Policy& policy = {},
                 const FixOptions& options = {});
// One line for each.
std::string held_back_in(const FixPlan& plan);

}  // namespace snug
