#include <gmock/gmock.h>

#include "sizing/advise.h"
#include "sizing/known_need.h"
#include "unit/scenario.h"

namespace snug::sizing_runtime_steps_test {

using testing::AllOf;
using testing::Contains;
using testing::Ge;
using testing::Lt;
using testing::Optional;

std::string sized(const std::string& limit = "4Gi") {
  return "{requests: {cpu: 2, memory: " + limit + "}, limits: {memory: " + limit + "}}";
}

Advice advice_for(const std::string& yaml, const Settings& settings) {
  static const Summary kWeek = summary_of({{level(200), level(300), 8 * kDay}});
  ClusterState state = state_of(yaml);
  give_history(state, "app", "main", kWeek);
  return advise(state, settings).at(0);
}

Advice advice_for(const std::string& yaml, MemoryLimitRule rule) {
  Settings settings;
  settings.memory_limit = rule;
  return advice_for(yaml, settings);
}

std::string reading(const std::string& name, const std::string& field) {
  return "env: [{name: " + name + ", valueFrom: {resourceFieldRef: {resource: " + field + "}}}]";
}

// For a container that uses 300Mi.
Resources lowered(const std::string& fields, const std::string& resources = sized()) {
  return *advice_for(deployment_yaml(resources, fields), MemoryLimitRule::kHeadroom).suggested;
}
Resources kept(const std::string& fields, const std::string& resources = sized()) {
  return *advice_for(deployment_yaml(resources, fields), MemoryLimitRule::kKeep).suggested;
}

TEST(RuntimeSizing, ALimitFallsOnlyToWhatTheSettingNeeds) {
  for (const char* fields : {"args: [-Xmx2g]", "env: [{name: GOMEMLIMIT, value: 2GiB}]",
                             "image: redis, args: [--maxmemory, 2gb]"}) {
    const Resources next = lowered(fields);
    EXPECT_THAT(next.limits.memory, Optional(AllOf(Ge(2560 * kMi), Lt(3 * kGi)))) << fields;
    EXPECT_LT(next.requests.memory, 400 * kMi) << fields;
  }
}

TEST(RuntimeSizing, OnlyALimitThatTheSettingPassesIsRaised) {
  EXPECT_GE(kept("args: [-Xmx4g]").limits.memory, 5 * kGi);
  EXPECT_GT(kept("env: [{name: GOMEMLIMIT, value: 5GiB}]").limits.memory, 5 * kGi);
  EXPECT_EQ(kept("env: [{name: GOMEMLIMIT, value: 4GiB}]").limits.memory, 4 * kGi);
  EXPECT_EQ(kept("args: [-Xmx3g]", sized("3500Mi")).limits.memory, 3500 * kMi);
  EXPECT_EQ(lowered("args: [-Xmx3g]", sized("3500Mi")).limits.memory, 3500 * kMi);
}

TEST(RuntimeSizing, AHeapThatFollowsTheLimitStillHoldsThePeak) {
  EXPECT_THAT(lowered("command: [java]").limits.memory,
              Optional(AllOf(Ge(1200 * kMi), Lt(2 * kGi))));
  EXPECT_GE(lowered("command: [java]", "{requests: {memory: 4Gi}}").limits.memory, 1200 * kMi);
  EXPECT_EQ(kept("command: [java]", sized("1Gi")).limits.memory, kGi);
}

TEST(RuntimeSizing, TheRequestHoldsWhatIsTakenAtStart) {
  EXPECT_GE(kept("args: [-Xms3g]").requests.memory, 3 * kGi);
  EXPECT_GE(kept("args: ['-XX:InitialRAMPercentage=50']").requests.memory, 2 * kGi);
  EXPECT_GE(kept("image: postgres, args: [-c, shared_buffers=1GB]").requests.memory, kGi);
  EXPECT_GE(kept("args: [-Xms1g]", "{requests: {memory: 512Mi}}").requests.memory, kGi);
}

TEST(RuntimeSizing, AVolumeInMemoryCountsOnTopOfTheHeap) {
  const Advice advice = advice_for(
      "{kind: Deployment, metadata: {name: app}, spec: {template: {spec: {volumes: [{name: v, "
      "emptyDir: {medium: Memory, sizeLimit: 1Gi}}], containers: [{name: main, args: [-Xmx1g], "
      "volumeMounts: [{name: v}], resources: " +
          sized() + "}]}}}}",
      MemoryLimitRule::kHeadroom);
  EXPECT_THAT(advice.suggested->limits.memory, Optional(AllOf(Ge(2304 * kMi), Lt(3 * kGi))));
}

TEST(RuntimeSizing, AnUnknownSettingHoldsTheLimitAndOnlyAJvmsRequest) {
  const std::string secret = "envFrom: [{secretRef: {name: s}}]";
  const Resources plain = lowered(secret);
  EXPECT_EQ(plain.limits.memory, 4 * kGi);
  EXPECT_LT(plain.requests.memory, 400 * kMi);
  const Resources jvm = lowered("command: [java], " + secret);
  EXPECT_EQ(jvm.requests.memory, 4 * kGi);
  EXPECT_LT(jvm.requests.cpu, kCore);
}

TEST(RuntimeSizing, ANumberThatTheProgramReadsStaysUnlessItIsGosLimit) {
  EXPECT_LT(lowered(reading("GOMEMLIMIT", "limits.memory")).limits.memory, kGi);
  EXPECT_EQ(lowered(reading("MEMORY", "limits.memory")).limits.memory, 4 * kGi);
  EXPECT_EQ(lowered(reading("GOMEMLIMIT", "requests.memory")).requests.memory, 4 * kGi);
  const Resources workers = kept(reading("WORKERS", "requests.cpu"));
  EXPECT_EQ(workers.requests.cpu, 2 * kCore);
  EXPECT_LT(workers.requests.memory, kGi);
}

TEST(RuntimeSizing, GomaxprocsFromTheRequestKeepsWholeCoresForThePeak) {
  const auto request_for = [](double peak) {
    ClusterState state = state_of(deployment_yaml("{requests: {cpu: 8, memory: 1Gi}}",
                                                  reading("GOMAXPROCS", "requests.cpu")));
    const Shape cpu = [peak](int minute) { return minute % 1440 / 30 == 24 ? peak : 200; };
    give_history(state, "app", "main", summary_of({{cpu, level(300), 8 * kDay}}));
    return advise(state, {}).at(0).suggested->requests.cpu;
  };
  EXPECT_LT(request_for(600), 500);
  EXPECT_EQ(request_for(2500), 3 * kCore);
  EXPECT_EQ(request_for(7900), 8 * kCore);
}

TEST(RuntimeSizing, AShareTakenAtStartIsOfTheLimitThatTheContainerEndsUpWith) {
  const std::string share = "args: ['-XX:InitialRAMPercentage=75', '-XX:MaxRAMPercentage=75']";
  const auto by_default = [](const std::string& resources, const std::string& fields) {
    return advice_for(deployment_yaml(resources, fields), Settings{});
  };
  EXPECT_EQ(by_default(sized(), share).suggested->requests.memory, 3 * kGi);
  EXPECT_EQ(by_default(sized(), "image: elasticsearch").suggested->requests.memory, 2 * kGi);
  const Resources lower = lowered(share);
  EXPECT_LT(lower.limits.memory, kGi);
  EXPECT_GE(lower.requests.memory, *lower.limits.memory * 3 / 4);
  const Resources held = lowered(share + ", " + reading("MEMORY", "limits.memory"));
  EXPECT_EQ(held.requests.memory, 3 * kGi);
  EXPECT_EQ(kept(share, "{requests: {memory: 3200Mi}, limits: {memory: 4Gi}}").requests.memory,
            3200 * kMi);

  const Advice unlimited = by_default("{requests: {memory: 4Gi}}", share);
  EXPECT_EQ(unlimited.suggested->requests.memory, 4 * kGi);
  EXPECT_THAT(labels_of(unlimited), Contains("follows the node"));
}

TEST(RuntimeSizing, AnUpperSettingRaisesNoRequest) {
  const std::string heap = "command: [node, --max-old-space-size=8192]";
  const std::string small = deployment_yaml(sized("1Gi"), heap);
  const auto expect_unchanged = [](const Advice& advice) {
    EXPECT_LE(advice.suggested->requests.memory, kGi);
    EXPECT_EQ(advice.suggested->limits.memory, kGi);
    EXPECT_THAT(labels_of(advice), Contains("setting above limit"));
  };
  Settings safe;
  safe.strategy = "safe";
  expect_unchanged(advice_for(small, safe));
  expect_unchanged(advice_for(small, MemoryLimitRule::kEqual));
  expect_unchanged(
      advice_for(deployment_yaml("{limits: {cpu: 1, memory: 1Gi}}", heap), Settings{}));
  expect_unchanged(advice_for(small +
                                  "\n---\n{kind: LimitRange, metadata: {name: r}, spec: {limits: "
                                  "[{type: Container, maxLimitRequestRatio: {memory: 2}}]}}",
                              Settings{}));

  const Resources roomy =
      *advice_for(deployment_yaml("{requests: {memory: 1Gi}, limits: {memory: 16Gi}}", heap),
                  MemoryLimitRule::kEqual)
           .suggested;
  EXPECT_EQ(roomy.requests.memory, kGi);
  EXPECT_EQ(roomy.limits.memory, 16 * kGi);

  // What is taken at start is no upper setting.
  EXPECT_EQ(
      advice_for(deployment_yaml(sized("1Gi"), "args: [-Xms2g, -Xmx8g]"), MemoryLimitRule::kEqual)
          .suggested->limits.memory,
      2560 * kMi);
}

TEST(RuntimeSizing, ASettingRaisesNoLimitPastEveryNode) {
  const auto limit_for_heap = [](const std::string& heap) {
    return advice_for(deployment_yaml(sized(), "args: [-Xmx" + heap + "]") +
                          "\n---\n{kind: Node, metadata: {name: n}, status: {allocatable: {cpu: 4, "
                          "memory: 14Gi}}}",
                      Settings{})
        .suggested->limits.memory;
  };
  EXPECT_EQ(limit_for_heap("8g"), 10 * kGi);
  EXPECT_EQ(limit_for_heap("64g"), 4 * kGi);
}

TEST(RuntimeSizing, ACpuLimitThatAnAutoscalerDividesByStays) {
  const Advice advice = advice_for(deployment_yaml("{requests: {cpu: 1}, limits: {cpu: 2}}") +
                                       "\n---\n{kind: ScaledObject, metadata: {name: s}, spec: "
                                       "{scaleTargetRef: {name: app}, triggers: "
                                       "[{type: datadog, metadata: {query: "
                                       "'avg:kubernetes.cpu.usage/avg:kubernetes.cpu.limits'}}]}}",
                                   Settings{});
  EXPECT_EQ(advice.suggested->limits.cpu, 2 * kCore);
}

TEST(RuntimeSizing, AnOperatorsDatabaseKeepsItsMemoryUntilItsResourceIsRead) {
  const Advice advice = advice_for(
      "{kind: Pod, metadata: {name: app-1, ownerReferences: [{kind: Cluster, name: app}]}, spec: "
      "{containers: [{name: main, image: cloudnative-pg/postgresql, resources: " +
          sized() + "}]}}",
      MemoryLimitRule::kHeadroom);
  EXPECT_EQ(advice.suggested->requests.memory, 4 * kGi);
  EXPECT_LT(advice.suggested->requests.cpu, kCore);
}

TEST(RuntimeSizing, ADefaultLimitMustNotShrinkAHeapUnderItsPeak) {
  const std::string yaml = deployment_yaml("{}", "command: [java]");
  const Advice advice = advice_for(yaml, MemoryLimitRule::kKeep);
  const Container java = state_of(yaml).all_workloads().at(0).containers.at(0).container;
  EXPECT_EQ(why_too_low(advice, java, Resource::kMemory, kGi),
            "the JVM's default heap would be 256Mi, under its peak of 300Mi");
  EXPECT_EQ(why_too_low(advice, java, Resource::kMemory, 2 * kGi), std::nullopt);
}

}  // namespace snug::sizing_runtime_steps_test
