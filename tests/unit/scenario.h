#pragma once

#include <functional>
#include <string>

#include "cluster/cluster_state.h"
#include "history/fold.h"
#include "sizing/advice.h"

// Objects and generated usage in memory, for unit tests of what reads a ClusterState.
namespace snug {

constexpr Timestamp kScenarioEnd = 1'780'012'800;  // A midnight.
constexpr Window kScenarioWindow{kScenarioEnd - 14 * kDay, kScenarioEnd};

// A value for each minute since the pod began.
using Shape = std::function<double(int minute)>;
inline Shape level(double value) {
  return [value](int) { return value; };
}

struct PodRun {
  Shape millicores = level(100);
  Shape mebibytes = level(180);
  Seconds length = 7 * kDay;
  Seconds ended_ago = 0;
  double throttled = -1;  // The share of periods; negative for no CPU limit.
};

PodUsage usage_of(const PodRun& run);
Summary summary_of(const std::vector<PodRun>& runs);

// From YAML documents, with no history yet. Objects with no namespace are in "default".
ClusterState state_of(const std::string& yaml);
// Gives the container this history, whatever its workload's kind.
void give_history(ClusterState& state, const std::string& workload, const std::string& container,
                  Summary summary);

// A Deployment "app" of one container "main". Both arguments are YAML in flow style.
std::string deployment_yaml(const std::string& resources, const std::string& more_fields = "");
// In flow style.
std::string yaml_of(const Resources& resources);

std::vector<std::string> labels_of(const Advice& advice);

}  // namespace snug
