#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/os/files.h"
#include "base/text.h"
#include "sources/edit/drafts.h"
#include "sources/edit/patcher.h"
#include "support/programs.h"
#include "support/scoped_variable.h"
#include "support/temp_folder.h"

namespace snug::sources_raises_first_test {

constexpr const char* kWorkload = R"(apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  template:
    spec:
      containers: [{name: app, resources: {requests: {cpu: 1, memory: 1Gi}}}]
)";

constexpr const char* kHpa = R"(apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api}
spec:
  scaleTargetRef: {kind: Deployment, name: api}
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 40}}}
  - {type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 40}}}
)";

// Each resource's request is doubled or halved, and its target goes the other way.
std::vector<Change> resize(const Workload& workload, PerResource<bool> rises) {
  const Resources& today = workload.spec.containers.at(0).resources;
  Change pod{&workload, workload.meta, ResourcesChange{"app", {}, false, today, today, today}};
  Change hpa{&workload, &workload.hpas.at(0)->meta};
  pod.group = hpa.group = 1;
  for (std::size_t at = 0; const Resource which : kResources) {
    const std::int64_t request = today.requests[which].value_or(0);
    pod.resources->after.requests[which] = rises[which] ? request * 2 : request / 2;
    hpa.edits.push_back({path_of("spec.metrics") + Path{{.index = at++}} +
                             path_of("resource.target.averageUtilization"),
                         Doc(rises[which] ? 20 : 80)});
  }
  return {pod, hpa};
}

ClusterState read(const ManifestOptions& sources) {
  Warnings warnings;
  ClusterState state(read_manifests(sources, warnings).inventory, {});
  EXPECT_FALSE(warnings.incomplete) << join(warnings.messages, "\n");
  return state;
}

// The usage at which the HPA adds a pod.
std::int64_t trigger(const ClusterState& state, Resource which) {
  const Workload& workload = *state.workloads().at(0);
  const auto& metrics = workload.hpas.at(0)->metrics;
  return workload.spec.containers.at(0).resources.requests[which].value_or(0) *
         std::ranges::find(metrics, which, &ResourceMetric::resource)->percent.value_or(0);
}

void expect_every_prefix_safe(const std::string& named, PerResource<bool> rises) {
  SCOPED_TRACE(fmt::format("{}, CPU rises: {}, memory rises: {}", named, rises.cpu, rises.memory));
  const TempFolder folder;
  folder.write("plain/api.yaml", kWorkload);
  folder.write("plain/hpa.yaml", kHpa);
  folder.write("base/all.yaml", std::string(kWorkload) + "---\n" + kHpa);
  folder.write("base/kustomization.yaml", "resources: [all.yaml]\n");
  folder.write("overlay/kustomization.yaml", "resources: [../base]\n");
  const ManifestOptions sources{.paths = {folder.path(named)}};
  const ClusterState before = read(sources);
  const std::vector<Change> changes = resize(*before.workloads().at(0), rises);
  Drafts drafts;
  const std::vector<ChangeOutcome> outcomes =
      make_changes(changes, {before, SourceTree(sources)}, drafts);
  const std::vector<FileChange> files = drafts.changes();
  const std::vector<FileChange> interim =
      raises_first(changes, outcomes, {before, SourceTree(sources)});

  for (const FileChange* file : replacements_in_order(files, interim)) {
    write_file(file->path, file->after);
    const ClusterState now = read(sources);
    for (const Resource which : kResources) {
      EXPECT_GE(trigger(now, which), trigger(before, which)) << "after " << file->path;
    }
  }
  const ClusterState after = read(sources);
  EXPECT_EQ(after.workloads().at(0)->spec.containers.at(0).resources, changes[0].resources->after);
  for (const Resource which : kResources) EXPECT_EQ(trigger(after, which), trigger(before, which));
}

TEST(RaisesFirst, NoKillBetweenPlainFilesLowersATrigger) {
  for (const bool cpu : {false, true}) {
    for (const bool memory : {false, true}) expect_every_prefix_safe("plain", {cpu, memory});
  }
}

TEST(RaisesFirst, NoKillBetweenAnOverlaysPatchesLowersATriggerOrBreaksItsBuild) {
  SKIP_WITHOUT("kustomize");
  const ScopedVariable tools("PATH", source_path(".tools/bin") + ":" + environment("PATH"));
  expect_every_prefix_safe("overlay", {false, true});
}

}  // namespace snug::sources_raises_first_test
