#include "unit/scenario.h"

#include <fmt/format.h>

#include "base/yaml.h"

namespace snug {

PodUsage usage_of(const PodRun& run) {
  PodUsage usage;
  const Minute first = (kScenarioEnd - run.ended_ago - run.length) / kMinute;
  for (int minute = 0; minute < run.length / kMinute; ++minute) {
    usage.minutes.cpu.raise(first + minute, static_cast<float>(run.millicores(minute)));
    usage.add_sample(Resource::kMemory, (first + minute) * kMinute, run.mebibytes(minute) * kMi, 0);
  }
  if (run.throttled >= 0) {
    usage.cfs_periods.raise(first, usage.minutes.cpu.end(), 600);
    usage.cfs_throttled.raise(first, usage.minutes.cpu.end(),
                              static_cast<float>(600 * run.throttled));
  }
  return usage;
}

Summary summary_of(const std::vector<PodRun>& runs) {
  Fold fold(kScenarioWindow);
  std::uint64_t pods = 0;
  for (const PodRun& run : runs) fold.add(PodId{pods++}, usage_of(run));
  return fold.finish();
}

ClusterState state_of(const std::string& yaml) {
  Inventory inventory;
  parse_yaml_documents(yaml, "test", [&](const Doc& object) { add_object(inventory, object); });
  ClusterState state(std::move(inventory), {});
  state.history.window = kScenarioWindow;
  return state;
}

void give_history(ClusterState& state, const std::string& workload, const std::string& container,
                  Summary summary) {
  state.history.summaries[{{"default", workload, ""}, container}] = std::move(summary);
}

std::string deployment_yaml(const std::string& resources, const std::string& more_fields) {
  return "---\n{kind: Deployment, metadata: {name: app}, spec: {replicas: 2, template: {spec: "
         "{containers: [{name: main, resources: " +
         resources + (more_fields.empty() ? "" : ", " + more_fields) + "}]}}}}\n";
}

std::vector<std::string> labels_of(const Advice& advice) {
  std::vector<std::string> labels;
  labels.reserve(advice.reasons.size());
  for (const Reason& reason : advice.reasons) labels.push_back(reason.label);
  return labels;
}

std::string yaml_of(const Resources& resources) {
  const auto block = [](const Amounts& amounts) {
    std::string text;
    for (const Resource which : kResources) {
      if (amounts[which])
        text += fmt::format("{}: {}, ", key_of(which), quantity_of(which, *amounts[which]));
    }
    return "{" + text + "}";
  };
  return fmt::format("{{requests: {}, limits: {}}}", block(resources.requests),
                     block(resources.limits));
}

}  // namespace snug
