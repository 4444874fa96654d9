#include "unit/fixing.h"

#include "base/yaml.h"
#include "check/check.h"
#include "sizing/advise.h"
#include "sources/edit/patcher.h"

namespace snug {

Fixing::Fixing(const std::string& yaml) {
  parse_yaml_documents(yaml, "test", [&](const Doc& object) { objects.push_back(object); });
}

ClusterState Fixing::state() const {
  Inventory inventory;
  for (const Doc& object : objects) add_object(inventory, object, {.file = "test.yaml"});
  ClusterState made(std::move(inventory), {});
  made.history.window = kScenarioWindow;
  for (const auto& [container, summary] : history) give_history(made, "app", container, summary);
  return made;
}

FixPlan Fixing::run() {
  FixPlan plan = plan_for(read.emplace(state()), policy, options);
  for (const Change& change : plan.changes) {
    for (Doc& object : objects) {
      if (object["kind"].text() != change.object->kind ||
          object.at_path("metadata.name").text() != change.object->name) {
        continue;
      }
      for (const Edit& edit : object_edits(object, change, {})) object = edited(object, edit);
    }
  }
  return plan;
}

std::vector<Finding> Fixing::check() const {
  const ClusterState now = state();
  const std::vector<Advice> advice = advise(now, policy.sizing, policy.platform);
  Warnings warnings;
  return run_rules({now, policy, checked_workloads(now, policy.platform, advice)}, warnings)
      .findings;
}

std::string Fixing::resources(const std::string& container) const {
  return yaml_of(
      read_pod_spec(objects.front().at_path("spec.template.spec")).find(container)->resources);
}

FixPlan plan_for(const ClusterState& state, const Policy& policy, const FixOptions& options) {
  Warnings warnings;
  return plan_fixes(state, policy, advise(state, policy.sizing, policy.platform), options,
                    warnings);
}

std::string held_back_in(const FixPlan& plan) {
  std::string text;
  for (const HeldBack& held : plan.held_back) text += held.rule + ": " + held.reason + "\n";
  return text;
}

}  // namespace snug
