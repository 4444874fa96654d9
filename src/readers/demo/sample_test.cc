#include "demo/sample.h"

#include <gmock/gmock.h>

#include <set>

#include "kube/pod_math.h"

namespace snug::demo_sample_test {

const ClusterState& sample() {
  static const ClusterState state = sample_state({});
  return state;
}

const Workload& workload(const std::string& name) {
  for (const Workload& found : sample().all_workloads()) {
    if (found.key.name == name) return found;
  }
  throw std::out_of_range(name);
}

Summary summary(const std::string& name, const std::string& container) {
  return *sample().history.summaries.find({workload(name).key, container});
}

TEST(Sample, PodsFitNodesThatAllowThem) {
  std::map<const Node*, Total> reserved;
  for (const Pod& pod : sample().inventory().pods) {
    const Node* node = sample().node_named(pod.node);
    ASSERT_NE(node, nullptr) << pod.meta.name;
    EXPECT_TRUE(node->is_fargate() || pod.spec->placement.allows(*node)) << pod.meta.name;
    for (const Resource which : kResources) {
      reserved[node][which] += pod.is_active() ? effective_request(*pod.spec)[which] : 0;
      EXPECT_LE(reserved[node][which], node->allocatable[which]) << node->meta.name;
    }
  }
  EXPECT_EQ(reserved.size(), sample().inventory().nodes.size());
}

TEST(Sample, EveryContainerHasHistoryWithinItsLimits) {
  for (const Workload& one : sample().all_workloads()) {
    for (const WorkloadContainer& entry : one.containers) {
      const SummaryPointer found = sample().history.find({one.key, entry.container.name});
      ASSERT_NE(found, nullptr) << one.key.text();
      const Amounts& limits = entry.container.resources.limits;
      for (const Day& day : found->days) {
        EXPECT_LE(day.usage.memory.peak, limits.memory.value_or(kMaxAmount)) << one.key.text();
        EXPECT_LE(day.usage.cpu.levels.max, limits.cpu.value_or(kMaxAmount)) << one.key.text();
      }
    }
  }
}

TEST(Sample, ShowsEveryManager) {
  std::set<std::string_view> managers;
  for (const Workload& one : sample().all_workloads()) managers.insert(name_of(one.owner.manager));
  EXPECT_THAT(managers,
              testing::ElementsAre("argocd", "flux", "helm", "none", "operator", "platform"));
}

TEST(Sample, OnlyTheWorkerIsKilledAndItsPodsSaySo) {
  for (const auto& [key, one] : sample().history.summaries) {
    EXPECT_EQ(one.load()->kills.empty(), key.workload.name != "image-worker") << key.text();
  }
  std::size_t restarts = 0;
  for (const Pod* pod : workload("image-worker").pods) restarts += pod->troubles.at(0).restarts;
  EXPECT_EQ(restarts, summary("image-worker", "worker").kills.size());
}

TEST(Sample, TellsItsStories) {
  EXPECT_EQ(workload("coredns").pods.at(0)->node, workload("coredns").pods.at(1)->node);
  EXPECT_EQ(summary("recommendations", "server").days.at(0).usage.memory.minutes(), 120);
  EXPECT_EQ(summary("sales-export", "export").pods, 28);
  EXPECT_GT(summary("catalog", "catalog").startup_peak.cpu, 1700);
  EXPECT_GT(summary("orders-db", "postgres").busiest.cpu,
            5 * summary("orders-db", "postgres").quietest.cpu);
  EXPECT_GT(workload("storefront").replicas, workload("storefront").hpas.at(0)->min_replicas);
  EXPECT_TRUE(workload("checkout").containers.at(0).injected);
  EXPECT_THAT(workload("gateway").pools, testing::ElementsAre("fargate"));
}

TEST(Sample, AScopeSelectsRowsAndLeavesHistoryAlone) {
  const ClusterState data = sample_state({.namespaces = {"data"}});
  EXPECT_EQ(data.workloads().size(), 2);
  for (const auto& [key, one] : sample().history.summaries) {
    EXPECT_EQ(data.history.summaries.find(key)->days.at(0).usage.cpu.levels.sum,
              one.load()->days.at(0).usage.cpu.levels.sum);
  }
}

}  // namespace snug::demo_sample_test
