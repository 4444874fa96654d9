#include "plan/live_join.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "unit/fixing.h"

namespace snug {
namespace {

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

Estate joined(const std::string& files, const std::string& live, Warnings& warnings) {
  Estate made(join_live(Fixing(files).estate(), estate_of(live), {}, warnings).inventory, {});
  made.history.window = kScenarioWindow;
  return made;
}

TEST(LiveJoin, RaisesAfterALiveKillOnceThoughTheClusterLagsBehind) {
  Warnings warnings;
  const Estate first =
      joined(deployment_yaml(kSmall), kKilled + live_deployment("name: x"), warnings);
  ASSERT_EQ(first.workloads().size(), 1);
  EXPECT_TRUE(first.workloads()[0]->containers.back().injected);
  const FixPlan plan = plan_for(first);
  ASSERT_EQ(plan.changes.size(), 1);
  const Resources& raised = plan.changes[0].resources->after;
  EXPECT_GT(raised.limits.memory, 100 * kMi);

  const Estate second = joined(deployment_yaml(yaml_of(raised)), kKilled, warnings);
  EXPECT_THAT(plan_for(second).changes, IsEmpty());
  EXPECT_THAT(warnings.messages, IsEmpty());
}

TEST(LiveJoin, ARequestDoesNotMoveWithoutAnHpaThatIsOnlyLive) {
  Warnings warnings;
  Estate estate = joined(deployment_yaml("{requests: {cpu: 800m}, limits: {cpu: 900m}}"),
                         live_deployment("name: app") +
                             "---\n{kind: HorizontalPodAutoscaler, metadata: {name: app}, spec: "
                             "{scaleTargetRef: {name: app}}}",
                         warnings);
  give_history(estate, "app", "main", summary_of({{}}));
  const FixPlan plan = plan_for(estate);
  ASSERT_EQ(plan.changes.size(), 1);
  EXPECT_EQ(plan.changes[0].resources->after.requests.cpu, 800);
  EXPECT_EQ(plan.changes[0].resources->after.limits.cpu, std::nullopt);
  EXPECT_THAT(held_back_in(plan), HasSubstr("is not among the sources"));
}

TEST(LiveJoin, KeepsWhatAReleaseAmongTheFilesDeploys) {
  Warnings warnings;
  const Estate estate =
      joined("{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop}}",
             live_deployment("name: a, labels: {helm.toolkit.fluxcd.io/name: shop}") +
                 live_deployment("name: b, labels: {helm.toolkit.fluxcd.io/name: other}"),
             warnings);
  ASSERT_EQ(estate.workloads().size(), 1);
  EXPECT_EQ(estate.workloads()[0]->key.name, "a");
}

TEST(LiveJoin, MatchesAnOperatorsResourceOnlyWithOneWorkload) {
  const Estate files = Fixing(
                           "{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: "
                           "{name: k8s}, spec: {resources: {}}}")
                           .estate();
  const std::string owned = ", ownerReferences: [{kind: Prometheus, name: k8s}]";
  const std::string one = live_deployment("name: one" + owned);
  Warnings warnings;
  const auto renamed = join_live(files, estate_of(one), {}, warnings).renamed;
  History history;
  history.summaries[{{"default", "one"}, "prometheus"}] = {};
  rename_history(history, renamed);
  EXPECT_NE(history.find({{"default", "k8s", "Prometheus"}, "prometheus"}), nullptr);

  const Estate shards = estate_of(one + live_deployment("name: two" + owned));
  EXPECT_THAT(join_live(files, shards, {}, warnings).renamed, IsEmpty());
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("runs as 2 workloads")));
}

TEST(LiveJoin, FindsTheNamespaceOnlyWhereThereIsOne) {
  const Estate files = Fixing(deployment_yaml("{}")).estate();
  const std::string shop = live_deployment("name: app, namespace: shop");
  const std::string stage = live_deployment("name: app, namespace: stage");
  Warnings warnings;
  EXPECT_EQ(namespace_in_use(files, "default", estate_of(shop), {}, warnings), "shop");
  EXPECT_EQ(namespace_in_use(files, "default", estate_of(shop + stage), {}, warnings),
            std::nullopt);
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("run in shop, stage")));
}

}  // namespace
}  // namespace snug
