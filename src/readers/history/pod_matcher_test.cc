#include "history/pod_matcher.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "unit/scenario.h"

namespace snug::history_pod_matcher_test {

std::string objects(const std::vector<Reference>& workloads) {
  std::string yaml;
  for (const auto& [kind, name] : workloads) {
    yaml += fmt::format(
        "---\nkind: {}\nmetadata: {{name: {}}}\nspec:\n  template: &t {{spec: {{containers: "
        "[]}}}}\n"
        "  jobTemplate: {{spec: {{template: *t}}}}\n",
        kind, name);
  }
  return yaml;
}

std::string claim(const PodMatcher& matcher, const std::string& pod) {
  std::vector<std::string> names;
  for (const Workload* workload : matcher.match(pod)) names.push_back(workload->key.name);
  return join(names, " ");
}

TEST(PodMatcher, KnowsTheShapeOfEachKindsNames) {
  const ClusterState state = state_of(
      objects({{"Deployment", "api"},
               {"Deployment", "api-gateway"},
               {"DaemonSet", "api-grpcbff"},
               {"StatefulSet", "db"},
               {"CronJob", "sync"},
               {"Job", "load"}}) +
      "---\n{kind: Pod, metadata: {name: etcd-n1, ownerReferences: [{kind: Node, name: n1}]}}\n"
      "---\n{kind: Pod, metadata: {name: pg-1, ownerReferences: [{kind: Cluster, name: pg}]}}\n");
  const PodMatcher matcher(state.all_workloads());
  const std::pair<const char*, const char*> cases[] = {
      {"api-7d9f8b6c5d-x2k4p", "api"},
      {"api-gateway-7d9f8b6c5d-x2k4p", "api-gateway"},
      {"api-grpcbff-x2k4p", "api-grpcbff"},
      {"api-worker-7d9f8b6c5d-x2k4p", ""},
      {"api-worker-x2k4p", ""},
      {"api-https-x2k4p", ""},
      {"api-0", ""},
      {"db-12", "db"},
      {"db-backup-0", ""},
      {"sync-29456780-x2k4p", "sync"},
      {"sync-29456780-3-x2k4p", "sync"},
      {"sync-all-29456780-x2k4p", ""},
      {"load-x2k4p", "load"},
      {"load-7-x2k4p", "load"},
      {"etcd-ip-10-0-0-7.internal", "etcd"},
      {"etcd-backup-x2k4p", ""},
      {"pg-4", "pg"},
      {"", ""},
  };
  for (const auto& [pod, workload] : cases) EXPECT_EQ(claim(matcher, pod), workload) << pod;
}

TEST(PodMatcher, FollowsNamesThatTheServerCutShort) {
  for (std::size_t length = 44; length <= 63; ++length) {
    const std::string name(length, 'a');
    const ClusterState state = state_of(objects({{"Deployment", name}}));
    const std::string pod = (name + "-7d9f8b6c5d-").substr(0, 58) + "x2k4p";
    EXPECT_EQ(claim(PodMatcher(state.all_workloads()), pod), name) << pod;
  }
}

TEST(PodMatcher, RecordedOwnersOutrankShapes) {
  const ClusterState state = state_of(objects({{"Deployment", "api"}}));
  PodMatcher matcher(state.all_workloads());
  matcher.record_owner({"Pod", "api-7d9f8b6c5d-x2k4p"}, {"DaemonSet", "api-7d9f8b6c5d"}, true);
  matcher.record_owner({"Pod", "odd"}, {"ReplicaSet", "adopted"}, true);
  matcher.record_owner({"Pod", "odd"}, {"ConfigMap", "also"}, false);
  matcher.record_owner({"ReplicaSet", "adopted"}, {"Deployment", "api"}, true);
  EXPECT_EQ(claim(matcher, "api-7d9f8b6c5d-x2k4p"), "");
  EXPECT_EQ(claim(matcher, "odd"), "api");
}

}  // namespace snug::history_pod_matcher_test
