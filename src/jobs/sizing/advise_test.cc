#include "sizing/advise.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "unit/scenario.h"

namespace snug::sizing_advise_test {

using testing::Contains;
using testing::Not;

constexpr const char* kRoomy = "{requests: {cpu: 1, memory: 2Gi}, limits: {cpu: 2, memory: 2Gi}}";
constexpr const char* kTight = "{requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}";

Advice advice_for(const std::string& yaml, Summary summary = summary_of({{}}),
                  const Settings& settings = {}) {
  ClusterState state = state_of(yaml);
  give_history(state, "app", "main", std::move(summary));
  return advise(state, settings).at(0);
}

std::string killed_pod(const std::string& resources) {
  return "---\n{kind: Pod, metadata: {name: app-x, ownerReferences: [{kind: Deployment, name: "
         "app}]},"
         " spec: {containers: [{name: main, resources: " +
         resources +
         "}]}, status: {containerStatuses: [{name: main, restartCount: 1, lastState: {terminated: "
         "{reason: OOMKilled}}}]}}\n";
}

std::string limit_range(const std::string& item) {
  return "---\n{kind: LimitRange, metadata: {name: r}, spec: {limits: [{" + item + "}]}}\n";
}

TEST(Advise, FollowsTheDocumentedFormula) {
  const Advice advice = advice_for(deployment_yaml(kRoomy), summary_of({{level(400), level(600)}}),
                                   {.memory_limit = MemoryLimitRule::kHeadroom});
  // 419m, 636Mi and 1024.3Mi, before rounding.
  EXPECT_EQ(advice.suggested, (Resources{{425, 640 * kMi}, {std::nullopt, 1152 * kMi}}));
  EXPECT_EQ(advice.basis, Basis::kHistory);
  EXPECT_EQ(advice.evidence.confidence, Confidence::kHigh);
  EXPECT_EQ(advice.evidence.holdout->days, 4);
}

TEST(Advise, EachStrategyKeepsToItsRule) {
  const auto requests = [](const char* strategy) {
    return advice_for(deployment_yaml(kRoomy), summary_of({{level(200), level(1000)}}), {strategy})
        .suggested->requests;
  };
  EXPECT_EQ(requests("krr"), (Amounts{200, 1150 * kMi}));
  EXPECT_EQ(requests("mean"), (Amounts{200, 1000 * kMi}));
  EXPECT_EQ(requests("vpa"), (Amounts{249, 1182 * kMi}));
  EXPECT_EQ(requests("safe"), (Amounts{210, 1664 * kMi}));
}

TEST(Advise, AKillRaisesMemoryOnceFromTheLimitThatKilled) {
  const Advice first = advice_for(deployment_yaml(kTight) + killed_pod(kTight));
  EXPECT_GE(first.suggested->requests.memory, 256 * kMi);
  EXPECT_GT(first.suggested->limits.memory, first.suggested->requests.memory);
  EXPECT_EQ(first.basis, Basis::kOom);
  EXPECT_TRUE(first.in_danger());

  // After the rollout the kill is in the history, with or without its limit.
  const std::vector<Kill> records[] = {{{1, 256 * kMi, "old"}}, {{1, std::nullopt, "old"}}};
  for (const auto& kills : records) {
    Summary summary = summary_of({{}});
    summary.kills = kills;
    EXPECT_FALSE(advice_for(deployment_yaml(yaml_of(*first.suggested)), summary).changes());
  }
}

TEST(Advise, AKillIsEvidenceWithNoSamples) {
  const Advice advice = advice_for(deployment_yaml(kTight) + killed_pod(kTight), {});
  EXPECT_GE(advice.suggested->requests.memory, 256 * kMi);
  EXPECT_EQ(advice.suggested->requests.cpu, 100);
  EXPECT_FALSE(advice.usage);
}

TEST(Advise, AThrottledRequestIsNotLowered) {
  const Advice advice = advice_for(deployment_yaml(kRoomy), summary_of({{.throttled = 0.4}}));
  EXPECT_EQ(advice.suggested->requests.cpu, 1000);
  EXPECT_EQ(advice.reasons[0].label, "throttled 40%");
}

TEST(Advise, MemoryThatReadsZeroIsNotLowered) {
  const Summary zero = summary_of({{level(9), level(0)}});
  const Advice advice = advice_for(deployment_yaml(kTight), zero);
  EXPECT_EQ(advice.suggested->requests.memory, 128 * kMi);
  EXPECT_EQ(advice.suggested->limits.memory, 256 * kMi);
  EXPECT_FALSE(advice_for(deployment_yaml("{}"), zero).suggested->limits.memory);
}

TEST(Advise, BurstsThatTheRequestLeavesOutAreCalledOut) {
  const Shape bursts = [](int minute) { return minute % 100 < 6 ? 1000 : 50; };
  EXPECT_THAT(labels_of(advice_for(deployment_yaml(kRoomy), summary_of({{bursts}}))),
              Contains("bursts"));
}

TEST(Advise, GrowthIsCalledOutButAStepIsNot) {
  const auto labels = [](const Shape& memory) {
    return labels_of(advice_for(deployment_yaml(kRoomy), summary_of({{level(9), memory}})));
  };
  EXPECT_THAT(labels([](int minute) { return 200 + minute / 50.0; }), Contains("memory grows"));
  EXPECT_THAT(labels([](int minute) { return minute < 5000 ? 200 : 400; }),
              Not(Contains("memory grows")));
}

TEST(Advise, ADropSinceTheRolloutIsCalledOutAndNotActedOn) {
  const Advice advice = advice_for(
      deployment_yaml(kRoomy),
      summary_of({{level(9), level(900), 5 * kDay, 2 * kDay}, {level(9), level(200), 2 * kDay}}));
  EXPECT_THAT(labels_of(advice), Contains("dropped since rollout"));
  EXPECT_GT(advice.suggested->requests.memory, 900 * kMi);
}

TEST(Advise, ALimitRangeIsObeyedButNeverBelowThePeak) {
  const auto under = [](const std::string& item) {
    return advice_for(deployment_yaml(kTight) + limit_range("type: Container, " + item),
                      summary_of({{}}), {.memory_limit = MemoryLimitRule::kHeadroom});
  };
  EXPECT_EQ(under("min: {cpu: 500m}").suggested->requests.cpu, 500);
  EXPECT_EQ(under("default: {cpu: 50m}").suggested->limits.cpu, 100);
  EXPECT_EQ(under("max: {memory: 300Mi}").suggested->limits.memory, 300 * kMi);
  EXPECT_EQ(under("maxLimitRequestRatio: {memory: 1.5}").suggested->requests.memory, 256 * kMi);
  const Advice refused = under("max: {memory: 150Mi}");
  EXPECT_GE(refused.suggested->limits.memory, 180 * kMi);
  EXPECT_THAT(labels_of(refused), Contains("LimitRange too low"));
}

TEST(Advise, ARaiseThatAQuotaOrEveryNodeWouldRefuseIsHeld) {
  const std::pair<std::string, std::string> obstacles[] = {
      {"{kind: ResourceQuota, metadata: {name: q}, spec: {hard: {memory: 300Mi}}}", "quota"},
      {"{kind: Node, metadata: {name: n}, status: {allocatable: {cpu: 2, memory: 190Mi}}}",
       "fits no node"}};
  for (const auto& [yaml, label] : obstacles) {
    const Advice advice = advice_for(deployment_yaml(kTight) + "---\n" + yaml);
    EXPECT_THAT(labels_of(advice), Contains(label));
    EXPECT_EQ(advice.suggested->requests.memory, 128 * kMi);
    EXPECT_EQ(advice.provisional->requests.memory, 192 * kMi);
  }
}

TEST(Advise, ARaiseLeavesAQuotaRoomForTheAutoscalerAndTheRollout) {
  const auto request_under = [](const std::string& hard, const std::string& more, int pods = 1) {
    return advice_for(deployment_yaml(kTight) + more +
                          "---\n{kind: ResourceQuota, metadata: {name: q}, spec: {hard: {memory: " +
                          hard + "}}}",
                      summary_of(std::vector<PodRun>(pods)))
               .suggested->requests.memory.value() /
           kMi;
  };
  const auto hpa = [](int fewest) {
    return fmt::format(
        "---\n{{kind: HorizontalPodAutoscaler, metadata: {{name: h}}, spec: {{minReplicas: {}, "
        "maxReplicas: 9, scaleTargetRef: {{kind: Deployment, name: app}}}}}}\n",
        fewest);
  };
  EXPECT_EQ(request_under("512Mi", ""), 192);
  EXPECT_EQ(request_under("500Mi", ""), 128);
  EXPECT_EQ(request_under("1Gi", hpa(5)), 192);
  EXPECT_EQ(request_under("1Gi", hpa(6)), 128);
  EXPECT_EQ(request_under("1Gi", hpa(1), 6), 128);
}

TEST(Advise, ADaemonSetIsNotRaisedPastWhatItsNodeHasFree) {
  const auto request_beside = [](const std::string& taken) {
    return advice_for(
               "{kind: DaemonSet, metadata: {name: app}, spec: {template: {spec: {containers: "
               "[{name: main, resources: " +
               std::string(kTight) +
               "}]}}}}\n"
               "---\n{kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 2, memory: "
               "1Gi}}}\n"
               "---\n{kind: Pod, metadata: {name: other}, spec: {nodeName: a, containers: [{name: "
               "c, resources: {requests: {memory: " +
               taken + "}}}]}, status: {phase: Running}}")
        .suggested->requests.memory;
  };
  EXPECT_EQ(request_beside("500Mi"), 192 * kMi);
  EXPECT_EQ(request_beside("1000Mi"), 128 * kMi);
}

TEST(Advise, ACutStopsAtALimitRangeForPods) {
  const auto under = [](const std::string& item) {
    return advice_for(deployment_yaml(kRoomy) + limit_range("type: Pod, " + item))
        .suggested->requests;
  };
  EXPECT_EQ(under("min: {cpu: 250m, memory: 512Mi}"), (Amounts{250, 512 * kMi}));
  EXPECT_EQ(under("maxLimitRequestRatio: {memory: 2}"), (Amounts{110, kGi}));
}

TEST(Advise, ACeilingMakesNoCutThatIsHeldOrUnderThePeak) {
  const Settings capped{.ceilings = {50, 64 * kMi}};
  EXPECT_EQ(advice_for(deployment_yaml(kRoomy), summary_of({{}}), capped).suggested->requests,
            (Amounts{50, 180 * kMi}));
  EXPECT_EQ(advice_for(deployment_yaml(kRoomy), summary_of({{.length = kDay}}), capped)
                .suggested->requests,
            (Amounts{1000, 2 * kGi}));
}

TEST(Advise, ACpuLimitAtTheRequestCoversPeaksAndAStart) {
  const auto limit_for = [](const Shape& cpu, const std::string& more = "") {
    return advice_for(deployment_yaml(kRoomy, more), summary_of({{cpu}}),
                      {.cpu_limit = CpuLimitRule::kEqual})
        .suggested->limits.cpu;
  };
  EXPECT_GE(limit_for([](int minute) { return minute % 1440 / 60 == 12 ? 1500 : 50; }), 1500);
  EXPECT_EQ(limit_for(level(4)), 100);
  EXPECT_EQ(limit_for(level(4), "command: [java, -jar, app.jar]"), 1000);
}

TEST(Advise, SmallDifferencesAreLeftAloneUnlessUnderThePeak) {
  const auto with = [](const char* memory) {
    return advice_for(deployment_yaml(
        fmt::format("{{requests: {{cpu: 115m, memory: {}}}, limits: {{memory: 400Mi}}}}", memory)));
  };
  EXPECT_FALSE(with("200Mi").changes());
  EXPECT_TRUE(with("179Mi").changes());
}

RC_GTEST_PROP(Advise, IsValidSafeAndSettlesInOneRound, ()) {
  const auto maybe = [](std::int64_t unit) {
    return *rc::gen::arbitrary<bool>()
               ? Amount(*rc::gen::resize(100, rc::gen::inRange(1, 600)) * unit)
               : std::nullopt;
  };
  Resources now{{maybe(1), maybe(kMi)}, {maybe(1), maybe(kMi)}};
  for (const Resource which : kResources) {
    if (now.limits[which]) now.limits[which] = std::max(now.limits[which], now.requests[which]);
  }
  const Settings settings{
      .strategy = *rc::gen::element<std::string>("balanced", "safe", "krr", "vpa", "mean"),
      .cpu_limit = static_cast<CpuLimitRule>(*rc::gen::inRange(0, 3))};
  const int peak = *rc::gen::resize(100, rc::gen::inRange(1, 600));
  const Summary summary = summary_of(
      {{level(peak), [peak](int minute) { return minute == 99 ? peak : 1; }, 7 * kHour}});

  const Resources next = *advice_for(deployment_yaml(yaml_of(now)), summary, settings).suggested;
  RC_ASSERT(next.limits.memory.value_or(kMaxAmount) >= peak * kMi);
  for (const Resource which : kResources) {
    RC_ASSERT(*next.requests[which] <= next.limits[which].value_or(kMaxAmount));
  }
  RC_ASSERT(!advice_for(deployment_yaml(yaml_of(next)), summary, settings).changes());
}

}  // namespace snug::sizing_advise_test
