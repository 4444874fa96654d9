#include "fargate/billing.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "check/finding.h"
#include "fargate/fargate.h"
#include "unit/fixing.h"

namespace snug::fargate_offer_usage_test {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kTipped = "{limits: {cpu: 1, memory: 2Gi}}";  // 1792Mi would be a size less.

ClusterState objects_alone(const std::string& yaml) {
  ClusterState state = state_of(yaml);
  state.history.absent_because = "none was given";
  return state;
}

Bill weighed(const ClusterState& state) {
  FargateScan scan = scan_fargate(state, {.forced = Platform::kFargate}, {});
  weigh_offers(scan.bills, state, {});
  return scan.bills.at(0);
}

std::string resources_in(const Offer& offer) { return yaml_of(offer.spec.find("main")->resources); }

std::string hpa(int percent) {
  return fmt::format(
      "---\n{{kind: HorizontalPodAutoscaler, metadata: {{name: app}}, spec: {{scaleTargetRef: "
      "{{kind: Deployment, name: app}}, maxReplicas: 5, targetCPUUtilizationPercentage: {}}}}}\n",
      percent);
}

std::vector<Finding> findings_on_fargate(const std::string& objects) {
  Fixing fixing(objects);
  fixing.policy.platform.forced = Platform::kFargate;
  return fixing.check();
}

TEST(FargateOffers, WithHistoryADropNeedsAWeekThatAllowsIt) {
  const auto drop = [](double mebibytes, Seconds length) {
    ClusterState state = state_of(deployment_yaml(kTipped));
    give_history(state, "app", "main",
                 summary_of({{.mebibytes = level(mebibytes), .length = length}}));
    return weighed(state).drop.value();
  };
  EXPECT_EQ(drop(500, 8 * kDay).usage_allows, true);
  EXPECT_THAT(resources_in(drop(500, 8 * kDay).offer), HasSubstr("memory: 1792Mi"));
  EXPECT_EQ(drop(1700, 8 * kDay).usage_allows, false);  // It fits 1792Mi, but not with headroom.
  EXPECT_EQ(drop(500, 2 * kDay).usage_allows, std::nullopt);
  for (const Drop& unsafe : {drop(1700, 8 * kDay), drop(500, 2 * kDay), drop(500, kHour)}) {
    EXPECT_TRUE(unsafe.offer.is_withheld());
    EXPECT_THAT(resources_in(unsafe.offer), Not(HasSubstr("1792Mi")));
  }
}

TEST(FargateOffers, WithNoHistoryADropMindsTheHeapAndHolds) {
  const std::string java = deployment_yaml(kTipped, "command: [java, -Xmx1800m]");
  EXPECT_THAT(weighed(objects_alone(java)).drop->offer.withheld, HasSubstr("too little for main"));
  const auto jumps = Contains(Field(&Finding::rule, "fargate-size-jump"));
  EXPECT_THAT(findings_on_fargate(java), Not(jumps));
  EXPECT_THAT(findings_on_fargate(deployment_yaml(kTipped)), jumps);

  ClusterState state = objects_alone(deployment_yaml(kTipped));
  EXPECT_TRUE(weighed(state).drop->is_provisional());
  state.hold(state.workloads().front()->key, {Resource::kMemory, "unseen", "Something is unseen."});
  EXPECT_EQ(weighed(state).drop->offer.withheld, "Something is unseen.");
}

TEST(FargateOffers, NoneNeedsATargetThatPodsCannotReach) {
  const std::string cliff = deployment_yaml("{limits: {cpu: 1100m, memory: 1Gi}}");
  EXPECT_THAT(weighed(objects_alone(cliff + hpa(70))).drop->offer.cautions,
              ElementsAre(Field(&Reason::label, "HPA target 70% to 77%")));
  EXPECT_TRUE(weighed(objects_alone(cliff + hpa(85))).drop->offer.is_withheld());

  const Offer fill =
      weighed(objects_alone(deployment_yaml("{requests: {cpu: 100m, memory: 100Mi}}") + hpa(150)))
          .fill.value();
  EXPECT_EQ(resources_in(fill),
            "{requests: {cpu: 100m, memory: 256Mi, }, limits: {memory: 256Mi, }}");
}

TEST(FargateOffers, AFillStaysWithinTheNamespaceAndKeepsAHigherMemoryLimit) {
  const auto fill = [](const std::string& more) {
    const std::string own =
        "{requests: {cpu: 125m, memory: 100Mi}, limits: {cpu: 200m, memory: 1Gi}}";
    return resources_in(weighed(objects_alone(deployment_yaml(own) + "---\n" + more)).fill.value());
  };
  EXPECT_EQ(fill("{}"),
            "{requests: {cpu: 250m, memory: 256Mi, }, limits: {cpu: 250m, memory: 1Gi, }}");
  EXPECT_EQ(fill("{kind: LimitRange, metadata: {name: r}, spec: {limits: [{type: Container, max: "
                 "{cpu: 200m}}]}}"),
            "{requests: {cpu: 125m, memory: 256Mi, }, limits: {cpu: 200m, memory: 1Gi, }}");
  EXPECT_EQ(
      fill("{kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.memory: 400Mi}}}"),
      "{requests: {cpu: 250m, memory: 100Mi, }, limits: {cpu: 250m, memory: 1Gi, }}");
}

TEST(FargateOffers, AFillAddsAMemoryLimitOnlyWhereFixDoes) {
  const auto limit = [](const std::string& containers) {
    const std::string yaml =
        "{kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: "
        "main, resources: {requests: {cpu: 100m, memory: 300Mi}}, " +
        containers + "}]}}}}";
    const Offer fill = weighed(objects_alone(yaml)).fill.value();
    EXPECT_GT(fill.spec.find("main")->resources.requests.memory, 300 * kMi);
    Fixing fixing(yaml);
    fixing.policy.platform.forced = Platform::kFargate;
    fixing.run();
    EXPECT_EQ(fixing.resources("main"), resources_in(fill));
    return fill.spec.find("main")->resources.limits.memory;
  };
  EXPECT_EQ(limit("image: app"), 768 * kMi);
  EXPECT_EQ(limit("command: [java, -Xmx1g]"), std::nullopt);
  EXPECT_EQ(limit("}, {name: proxy, resources: {requests: {cpu: 10m, memory: 64Mi}}"),
            std::nullopt);
}

TEST(FargateOffers, FixLowersNoCpuLimitWhoseRoomMayBeInUse) {
  Fixing fixing(deployment_yaml("{requests: {cpu: 1100m, memory: 1Gi}, limits: {cpu: 2}}"));
  fixing.policy.platform.forced = Platform::kFargate;
  fixing.policy.severities["fargate-waste"] = std::nullopt;
  EXPECT_THAT(held_back_in(fixing.run()), HasSubstr("may be using CPU"));
  fixing.options.only = {"fargate-cpu-limit"};
  fixing.run();
  EXPECT_THAT(fixing.resources("main"), HasSubstr("limits: {cpu: 1100m"));
}

TEST(FargateOffers, AnAutoscalerThatIdlesKeepsItsTarget) {
  ClusterState state = state_of(deployment_yaml("{limits: {cpu: 1100m, memory: 1Gi}}") + hpa(75));
  give_history(state, "app", "main", summary_of({{.length = 8 * kDay}}));
  const Bill bill = weighed(state);
  EXPECT_EQ(bill.drop->usage_allows, true);
  EXPECT_EQ(bill.drop->offer.spec.find("main")->resources.requests.cpu, 1000);
  EXPECT_THAT(bill.drop->offer.cautions, testing::IsEmpty());
  EXPECT_THAT(bill.fill->cautions, testing::IsEmpty());
}

TEST(FargateOffers, CheckGoesByTheAnnotationToo) {
  const std::string pod =
      "{kind: Pod, metadata: {name: app, annotations: {CapacityProvisioned: 2vCPU 4GB}}, spec: "
      "{nodeName: fargate-1, containers: [{name: main, resources: {limits: {cpu: 520m, memory: "
      "1Gi}}}]}}";
  EXPECT_THAT(findings_on_fargate(pod),
              ElementsAre(Field(&Finding::message, HasSubstr("billed as 2vCPU 4GB"))));
}

}  // namespace snug::fargate_offer_usage_test
