#include "engine/live_join.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/live_join_holds.h"
#include "fix/choice.h"
#include "unit/fixing.h"

namespace snug::engine_live_join_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kSmall = "{requests: {cpu: 800m, memory: 100Mi}, limits: {memory: 100Mi}}";

std::string live_deployment(const std::string& metadata) {
  return fmt::format(
      "---\n{{kind: Deployment, metadata: {{{}}}, spec: {{template: {{spec: {{containers: [{{name: "
      "main, resources: {}}}]}}}}}}}}\n",
      metadata, kSmall);
}

const std::string kKilled = live_deployment("name: app") + fmt::format(R"(---
kind: Pod
metadata:
  name: app-1
  creationTimestamp: "2026-01-01T00:00:00Z"
  ownerReferences: [{{kind: Deployment, name: app}}]
spec: {{containers: [{{name: main, resources: {}}}, {{name: istio-proxy}}]}}
status:
  containerStatuses: [{{name: main, restartCount: 1, lastState: {{terminated: {{reason: OOMKilled}}}}}}]
)",
                                                                       kSmall);

ClusterState joined(const std::string& files, const std::string& live, Warnings& warnings) {
  ClusterState made(join_live(Fixing(files).state(), state_of(live), {}, warnings).inventory, {});
  made.history.window = kScenarioWindow;
  return made;
}

TEST(LiveJoin, RaisesAfterALiveKillOnceThoughTheClusterLagsBehind) {
  Warnings warnings;
  const ClusterState first =
      joined(deployment_yaml(kSmall), kKilled + live_deployment("name: x"), warnings);
  ASSERT_EQ(first.workloads().size(), 1);
  EXPECT_TRUE(first.workloads()[0]->containers.back().injected);
  const FixPlan plan = plan_for(first);
  ASSERT_EQ(plan.changes.size(), 1);
  const Resources& raised = plan.changes[0].resources->after;
  EXPECT_GT(raised.limits.memory, 100 * kMi);

  const ClusterState second = joined(deployment_yaml(yaml_of(raised)), kKilled, warnings);
  EXPECT_THAT(plan_for(second).changes, IsEmpty());
  EXPECT_THAT(warnings.messages, IsEmpty());
}

TEST(LiveJoin, ARequestDoesNotMoveWithoutAnHpaThatIsOnlyLive) {
  Warnings warnings;
  ClusterState state =
      joined(deployment_yaml("{requests: {cpu: 800m}, limits: {cpu: 900m}}"),
             live_deployment("name: app") +
                 "---\n{kind: HorizontalPodAutoscaler, metadata: {name: app}, spec: "
                 "{scaleTargetRef: {name: app}, targetCPUUtilizationPercentage: 30}}",
             warnings);
  // With two pods it is above its minimum, so its trigger must stay.
  give_history(state, "app", "main", summary_of({{}, {}}));
  const FixPlan plan = plan_for(state);
  ASSERT_EQ(plan.changes.size(), 1);
  EXPECT_EQ(plan.changes[0].resources->after.requests.cpu, 800);
  EXPECT_EQ(plan.changes[0].resources->after.limits.cpu, std::nullopt);
  EXPECT_THAT(held_back_in(plan), HasSubstr("is not among the sources"));
}

TEST(LiveJoin, KeepsWhatAReleaseAmongTheFilesDeploys) {
  Warnings warnings;
  const ClusterState state =
      joined("{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop}}",
             live_deployment("name: a, labels: {helm.toolkit.fluxcd.io/name: shop}") +
                 live_deployment("name: b, labels: {helm.toolkit.fluxcd.io/name: other}"),
             warnings);
  ASSERT_EQ(state.workloads().size(), 1);
  EXPECT_EQ(state.workloads()[0]->key.name, "a");
}

TEST(LiveJoin, MatchesAnOperatorsResourceOnlyWithOneWorkload) {
  const ClusterState files =
      Fixing(
          "{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: "
          "{name: k8s}, spec: {resources: {}}}")
          .state();
  const std::string owned = ", ownerReferences: [{kind: Prometheus, name: k8s}]";
  const std::string one = live_deployment("name: one" + owned);
  Warnings warnings;
  const auto renamed = join_live(files, state_of(one), {}, warnings).renamed;
  History history;
  history.summaries[{{"default", "one"}, "prometheus"}] = {};
  rename_history(history, renamed);
  EXPECT_NE(history.find({{"default", "k8s", "Prometheus"}, "prometheus"}), nullptr);

  const ClusterState shards = state_of(one + live_deployment("name: two" + owned));
  EXPECT_THAT(join_live(files, shards, {}, warnings).renamed, IsEmpty());
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("runs as 2 workloads")));
}

TEST(LiveJoin, ARaiseIsNotRolledOutWhileAnOlderReplicaSetHasPods) {
  const char* raised = "{requests: {cpu: 800m, memory: 1Gi}}";
  const ClusterState files = Fixing(deployment_yaml(raised)).state();
  const auto holds = [&](const std::string& phase) {
    const ClusterState live = state_of(deployment_yaml(raised) + fmt::format(R"(
---
kind: ReplicaSet
metadata: {{name: app-old, ownerReferences: [{{kind: Deployment, name: app}}]}}
spec: {{template: {{spec: {{containers: [{{name: main, resources: {0}}}]}}}}}}
---
kind: Pod
metadata: {{name: app-old-1, ownerReferences: [{{kind: ReplicaSet, name: app-old}}]}}
spec: {{containers: [{{name: main, resources: {0}}}]}}
status: {{phase: {1}}}
)",
                                                                             kSmall, phase));
    return unreleased_holds(*files.workloads().at(0), *live.workloads().at(0));
  };
  EXPECT_THAT(holds("Running"), ElementsAre(testing::Field(&Hold::resource, Resource::kMemory)));
  EXPECT_THAT(holds("Failed"), IsEmpty());
}

TEST(LiveJoin, ANamespaceIsInDoubtWhereverTheNameRunsElsewhere) {
  const ClusterState files = Fixing(deployment_yaml("{}")).state();
  const WorkloadKey key{"default", "app", "Deployment"};
  const auto doubt = [&](const std::string& live) {
    return guessed_namespaces(files, {}, {key}, keys_in_use(state_of(live)))[key];
  };
  const std::string here = live_deployment("name: app");
  const std::string shop = live_deployment("name: app, namespace: shop");
  EXPECT_EQ(doubt(here + live_deployment("name: other, namespace: shop")), "");
  EXPECT_THAT(doubt(shop), HasSubstr("add -n shop"));
  EXPECT_THAT(doubt(here + shop), HasSubstr("runs in default, shop"));
}

TEST(LiveJoin, AnHpaThatIsDeployedApartFromItsWorkloadIsOutOfReach) {
  const std::string flux = ", labels: {kustomize.toolkit.fluxcd.io/name: apps}";
  const auto obstacle = [](const std::string& of_workload, const std::string& of_hpa) {
    const ClusterState live = state_of(live_deployment("name: app" + of_workload) +
                                       "---\n{kind: HorizontalPodAutoscaler, metadata: {name: app" +
                                       of_hpa + "}, spec: {scaleTargetRef: {name: app}}}");
    return why_out_of_reach(live.inventory().hpas.at(0).meta, live.workloads().at(0)).value_or("");
  };
  EXPECT_EQ(obstacle("", ""), "");
  EXPECT_EQ(obstacle(flux, flux), "");
  EXPECT_THAT(obstacle("", flux), HasSubstr("would put back only one"));
  EXPECT_THAT(obstacle(flux, ""), HasSubstr("would put back only one"));
}

}  // namespace snug::engine_live_join_test
