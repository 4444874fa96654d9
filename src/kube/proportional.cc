#include "kube/proportional.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "kube/quantity.h"

namespace snug {
namespace {

using Steps = std::vector<ScalingRule::Step>;

// Null for text that is not JSON, which the autoscaler cannot use either.
Doc json_or_null(const std::string& text) {
  try {
    return text.empty() ? Doc() : parse_json(text, "the autoscaler's parameters");
  } catch (const Error&) {
    return {};
  }
}

int count_in(const Doc& number) { return to_count(number.integer().value_or(0)); }

Steps read_steps(const Doc& pairs) {
  Steps steps;
  for (const Doc& pair : pairs) {
    if (pair.children().size() != 2) continue;
    steps.push_back({count_in(pair.children().front()), count_in(pair.children().back())});
  }
  std::ranges::stable_sort(steps, {}, &ScalingRule::Step::from);
  return steps;
}

std::optional<ScalingRule> read_rule(const Doc& linear, const Doc& ladder) {
  if (linear.is_map() == ladder.is_map()) return std::nullopt;
  return ScalingRule{
      .is_ladder = ladder.is_map(),
      .by_cores = read_steps(ladder["coresToReplicas"]),
      .by_nodes = read_steps(ladder["nodesToReplicas"]),
      .cores_per_replica = std::max(linear["coresPerReplica"].number().value_or(0), 0.0),
      .nodes_per_replica = std::max(linear["nodesPerReplica"].number().value_or(0), 0.0),
      .min = count_in(linear["min"]),
      .max = count_in(linear["max"]),
      .keeps_two = linear["preventSinglePointFailure"].is_true(),
      .counts_cordoned = (linear.is_map() ? linear : ladder)["includeUnschedulableNodes"].is_true(),
  };
}

// From "--name=value" or "--name value". The last one wins.
std::string argument(const Doc& container, const std::string& name) {
  std::string value;
  bool is_next = false;
  for (const std::string_view list : {"command", "args"}) {
    for (const Doc& word : container[list]) {
      if (is_next) value = word.text();
      is_next = word.text() == name;
      if (word.text().starts_with(name + "=")) value = word.text().substr(name.size() + 1);
    }
  }
  return value;
}

int step_for(const Steps& steps, std::int64_t count) {
  int replicas = steps.empty() ? 0 : steps.front().replicas;
  for (const ScalingRule::Step& step : steps) {
    if (step.from <= count) replicas = step.replicas;
  }
  return replicas;
}

}  // namespace

int ScalingRule::replicas(std::int64_t nodes, std::int64_t cores) const {
  if (is_ladder) return std::max(step_for(by_nodes, nodes), step_for(by_cores, cores));
  const auto term = [&](std::int64_t count, double per_replica) {
    if (per_replica == 0) return 1;
    const double wanted = std::ceil(static_cast<double>(count) / per_replica);
    return std::max(
        {static_cast<int>(std::min<double>(wanted, max > 0 ? max : kMaxCount)), min, 1});
  };
  return std::max({term(nodes, nodes_per_replica), term(cores, cores_per_replica),
                   keeps_two && nodes > 1 ? 2 : 1});
}

std::optional<ProportionalAutoscaler> read_proportional_autoscaler(const Meta& meta,
                                                                   const Doc& deployment) {
  for (const Doc& container : deployment.at_path("spec.template.spec.containers")) {
    const std::string targets = lower(argument(container, "--target"));
    if (!contains(targets, "/")) continue;
    const Doc initial = json_or_null(argument(container, "--default-params"));
    ProportionalAutoscaler made{.meta = meta,
                                .target_ns = argument(container, "--namespace"),
                                .config_map = argument(container, "--configmap"),
                                .initial_rule = read_rule(initial["linear"], initial["ladder"])};
    if (made.config_map.empty()) continue;
    if (made.target_ns.empty() || made.target_ns.starts_with("$(")) made.target_ns = meta.ns;
    for (const std::string_view target : split(targets, ',')) {
      const auto parts = split(trim(target), '/');
      if (parts.size() == 2) made.targets.push_back({std::string(parts[0]), std::string(parts[1])});
    }
    return made;
  }
  return std::nullopt;
}

std::optional<ScalingConfig> read_scaling_config(const Meta& meta, const Doc& config_map) {
  const Doc& data = config_map["data"];
  auto rule = read_rule(json_or_null(data["linear"].text()), json_or_null(data["ladder"].text()));
  if (!rule) return std::nullopt;
  return ScalingConfig{meta, std::move(*rule)};
}

}  // namespace snug
