#include "fix/fix.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/json.h"
#include "base/text.h"
#include "check/exemptions.h"
#include "fix/effects.h"
#include "sizing/advise.h"
#include "unit/fixing.h"

namespace snug::fix_plan_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kLarge =
    deployment_yaml("{requests: {cpu: 800m, memory: 1Gi}, limits: {cpu: 1500m, memory: 2Gi}}");

const Summary& week() {
  static const Summary kWeek = summary_of({{}});
  return kWeek;
}

// More than an HPA's fewest, so it has been scaling.
const Summary& week_of_two_pods() {
  static const Summary kWeek = summary_of({{}, {}});
  return kWeek;
}

const Summary& two_days() {
  static const Summary kTwoDays = summary_of({{.length = 2 * kDay}});
  return kTwoDays;
}

std::string object(const std::string& kind, const std::string& spec) {
  return fmt::format("---\n{{kind: {}, metadata: {{name: it}}, spec: {}}}\n", kind, spec);
}

std::string hpa(const std::string& fields) {
  return object("HorizontalPodAutoscaler", "{scaleTargetRef: {name: app}, " + fields + "}");
}

std::string spec_of(const Doc& doc) { return to_json(doc["spec"], JsonStyle::kCompact); }

Resources written(const Fixing& fixing) {
  return fixing.state().workloads().front()->pod_template->spec.find("main")->resources;
}

TEST(FixPlan, RemovesOnlyTheCpuLimitAndWritesOutTheRequestItSupplied) {
  Fixing fixing(deployment_yaml("{limits: {cpu: 500m, memory: 2Gi}}"));
  fixing.history["main"] = week();
  fixing.options.only = {"cpu-limit-set"};
  const FixPlan plan = fixing.run();
  EXPECT_EQ(fixing.resources(), "{requests: {cpu: 500m, }, limits: {memory: 2Gi, }}");
  const ChangeOutcome edited[] = {{.state = ChangeOutcome::State::kEdited}};
  ASSERT_EQ(plan.changes.size(), 1);
  const std::vector<QosChange> qos = qos_changes_made(plan.changes, edited);
  ASSERT_EQ(qos.size(), 1);
  EXPECT_EQ(qos[0].before, Qos::kGuaranteed);
  EXPECT_EQ(qos[0].after, Qos::kBurstable);
}

TEST(FixPlan, KeepsACpuLimitAtEachTrap) {
  const std::string limited = "{requests: {cpu: 100m}, limits: {cpu: 500m}}";
  const std::string plain = deployment_yaml(limited);
  const std::pair<std::string, std::string> traps[] = {
      {plain + object("LimitRange", "{limits: [{type: Container, default: {cpu: 1}}]}"),
       "gives a CPU limit of 1"},
      {plain + object("LimitRange", "{limits: [{type: Pod, max: {cpu: 4}}]}"), "refuses pods"},
      {plain + object("ResourceQuota", "{hard: {limits.cpu: 9}}"), "ResourceQuota it"},
      {deployment_yaml(limited,
                       "env: [{name: GOMAXPROCS, valueFrom: {resourceFieldRef: {resource: "
                       "limits.cpu}}}]"),
       "GOMAXPROCS comes from"},
      {deployment_yaml("{limits: {cpu: 2, memory: 1Gi}}}, {name: side, resources: {limits: {cpu: "
                       "100m, memory: 1Gi}}"),
       "--allow-unpinning"},
      {deployment_yaml("{requests: {cpu: 1 core}, limits: {cpu: 500m}}"), "has a CPU limit"}};
  for (const auto& [yaml, reason] : traps) {
    Fixing fixing(yaml);
    fixing.options.only = {"cpu-limit-set"};
    const FixPlan plan = fixing.run();
    EXPECT_THAT(plan.changes, IsEmpty()) << yaml;
    EXPECT_THAT(held_back_in(plan), HasSubstr(reason));
  }
}

TEST(FixPlan, InventsNoNumberAndTakesThePolicysDefault) {
  Fixing fixing(deployment_yaml("{}"));
  const FixPlan plan = fixing.run();
  EXPECT_THAT(plan.changes, IsEmpty());
  EXPECT_THAT(held_back_in(plan), HasSubstr("Neither history nor a default gives a number."));
  fixing.policy.sizing.defaults.containers = {{{{"*", "*"}}, {{{50, 64 * kMi}, {200, 128 * kMi}}}}};
  fixing.run();
  EXPECT_EQ(written(fixing), (Resources{{50, 64 * kMi}, {200, 128 * kMi}}));
  EXPECT_THAT(fixing.run().changes, IsEmpty());
}

TEST(FixPlan, LeavesWhatThePolicyTurnsOffEvenWithHistory) {
  Fixing fixing(kLarge);
  fixing.history["main"] = week();
  fixing.policy.severities["cpu-limit-set"] = std::nullopt;
  fixing.run();
  EXPECT_EQ(written(fixing).limits.cpu, 1500);
  EXPECT_LT(written(fixing).requests.cpu, 200);
}

TEST(FixPlan, LowersNoMemoryWithAShortHistoryUnlessAllowed) {
  Fixing fixing(kLarge);
  fixing.history["main"] = two_days();
  EXPECT_THAT(held_back_in(fixing.run()), HasSubstr("samples in 48 of the week's 168 hours"));
  EXPECT_EQ(written(fixing).requests.memory, kGi);
  EXPECT_EQ(written(fixing).limits.memory, 2 * kGi);
  fixing.policy.sizing.allow_short_history = true;
  fixing.run();
  EXPECT_EQ(written(fixing).requests.memory, 192 * kMi);
  EXPECT_EQ(written(fixing).limits.memory, 2 * kGi);
}

TEST(FixPlan, LowersOrAddsAMemoryLimitOnlyWhenAsked) {
  const auto limit_after = [](const std::string& yaml, std::optional<MemoryLimitRule> rule) {
    Fixing fixing(yaml);
    fixing.history["main"] = week();
    fixing.policy.sizing.memory_limit = rule;
    fixing.run();
    return written(fixing).limits.memory;
  };
  const std::string unlimited = deployment_yaml("{requests: {cpu: 1, memory: 1Gi}}");
  EXPECT_EQ(limit_after(kLarge, {}), 2 * kGi);
  EXPECT_EQ(limit_after(unlimited, {}), std::nullopt);
  EXPECT_EQ(limit_after(kLarge, MemoryLimitRule::kHeadroom), 384 * kMi);
  EXPECT_EQ(limit_after(unlimited, MemoryLimitRule::kHeadroom), 384 * kMi);
}

TEST(FixPlan, TakesOneCappedStepEachRunAndMovesTheTargetWithIt) {
  Fixing fixing(kLarge + hpa("targetCPUUtilizationPercentage: 20"));
  fixing.history["main"] = week_of_two_pods();
  fixing.policy.sizing.memory_limit = MemoryLimitRule::kHeadroom;
  fixing.options.max_reduction = 0.5;
  const FixPlan plan = fixing.run();
  EXPECT_EQ(written(fixing), (Resources{{400, 512 * kMi}, {std::nullopt, kGi}}));
  EXPECT_THAT(spec_of(fixing.objects[1]), HasSubstr("Percentage\":40"));
  ASSERT_EQ(plan.changes.size(), 2);
  EXPECT_NE(plan.changes[0].group, 0);
  EXPECT_EQ(plan.changes[0].group, plan.changes[1].group);
  fixing.run();
  EXPECT_EQ(written(fixing).requests.cpu, 200);
  EXPECT_THAT(spec_of(fixing.objects[1]), HasSubstr("Percentage\":80"));
}

TEST(FixPlan, MovesATargetInEachOfItsSpellings) {
  const std::string moved = R"(Utilization":86)";
  const std::pair<std::string, std::string> spellings[] = {
      {hpa("metrics: [{type: Pods}, {resource: {name: cpu, target: {averageUtilization: 80}}}]"),
       moved},
      {hpa("metrics: [{resource: {name: cpu, targetAverageUtilization: 80}}]"), moved},
      {hpa("maxReplicas: 3"), moved},
      {object("ScaledObject",
              "{scaleTargetRef: {name: app}, triggers: [{type: cron}, {type: cpu, metricType: "
              "Utilization, metadata: {value: '80'}}]}") +
           hpa("targetCPUUtilizationPercentage: 80"),
       R"("value":"86")"}};
  for (const auto& [yaml, wanted] : spellings) {
    Fixing fixing(kLarge + yaml);
    fixing.history["main"] = week_of_two_pods();
    fixing.policy.sizing.tolerance = 0;
    EXPECT_EQ(fixing.run().changes.size(), 2);
    EXPECT_EQ(written(fixing).requests.cpu, 750);
    EXPECT_THAT(spec_of(fixing.objects[1]), HasSubstr(wanted));
  }
}

TEST(FixPlan, SetsEveryEntryOfAVpaAndLeavesItTheRequests) {
  Fixing fixing(deployment_yaml("{requests: {cpu: 800m, memory: 100Mi}, limits: {memory: 2Gi}}") +
                object("VerticalPodAutoscaler",
                       "{targetRef: {name: app}, resourcePolicy: {containerPolicies: "
                       "[{containerName: main, maxAllowed: {cpu: 1}}]}}") +
                object("Hvpa", "{targetRef: {name: other}, vpa: {deploy: true}}"));
  fixing.history["main"] = week();
  EXPECT_THAT(held_back_in(fixing.run()), HasSubstr("Name the target with -f too"));
  fixing.options.only = {"vpa-controls-limits"};
  fixing.run();
  EXPECT_EQ(written(fixing).requests, (Amounts{800, 100 * kMi}));
  EXPECT_EQ(written(fixing).limits.memory, 2 * kGi);
  const std::string for_all = R"({"containerName":"*","controlledValues":"RequestsOnly"}])";
  EXPECT_THAT(
      spec_of(fixing.objects[1]),
      HasSubstr(R"([{"containerName":"main","controlledValues":"RequestsOnly"},)" + for_all));
  EXPECT_THAT(
      spec_of(fixing.objects[2]),
      HasSubstr(R"("template":{"spec":{"resourcePolicy":{"containerPolicies":[)" + for_all));
  EXPECT_THAT(fixing.check(), IsEmpty());
}

TEST(FixPlan, StopsAVpaScalingALimitOnlyWhereAWeekShowsTheWrittenOneToBeEnough) {
  Fixing fixing(kLarge + object("VerticalPodAutoscaler", "{targetRef: {name: app}}"));
  EXPECT_THAT(held_back_in(fixing.run()), HasSubstr("no week of history shows"));
  fixing.history["main"] = two_days();
  EXPECT_THAT(held_back_in(fixing.run()), HasSubstr("no week of history shows"));
  EXPECT_EQ(spec_of(fixing.objects[1]), R"({"targetRef":{"name":"app"}})");
  fixing.history["main"] = week();
  fixing.run();
  EXPECT_THAT(spec_of(fixing.objects[1]), HasSubstr("RequestsOnly"));
}

TEST(FixPlan, KeepsTheCapOfAVpaWhoseTargetNearlyFillsANode) {
  Fixing fixing(
      kLarge +
      object("VerticalPodAutoscaler",
             "{targetRef: {name: app}, resourcePolicy: {containerPolicies: "
             "[{containerName: '*', maxAllowed: {memory: 150Mi}}]}}") +
      "---\n{kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 2, memory: 220Mi}}}");
  fixing.history["main"] = week();
  EXPECT_THAT(held_back_in(fixing.run()), HasSubstr("nearly fills the largest node"));
  EXPECT_THAT(spec_of(fixing.objects[1]), HasSubstr("maxAllowed"));
}

TEST(FixPlan, MakesNoLimitOfALimitOfZero) {
  Fixing fixing(deployment_yaml("{requests: {cpu: 0, memory: 0}, limits: {cpu: 0, memory: 0}}"));
  fixing.history["main"] = week();
  fixing.run();
  EXPECT_EQ(written(fixing), (Resources{{110, 192 * kMi}}));
}

TEST(FixPlan, TheAdviceKeepsACpuLimitThatTheRuleAccepts) {
  Fixing fixing(kLarge);
  fixing.history["main"] = week();
  const ClusterState state = fixing.state();
  const auto limit = [&] {
    return advise(state, with_exemptions({}, state, fixing.policy)).at(0).suggested->limits.cpu;
  };
  EXPECT_EQ(limit(), std::nullopt);
  fixing.policy.severities["cpu-limit-set"] = std::nullopt;
  EXPECT_EQ(limit(), 1500);
}

TEST(FixPlan, FillsAFargateSizeWithNoHistory) {
  Fixing fixing(deployment_yaml("{requests: {cpu: 300m, memory: 512Mi}}"));
  fixing.policy.platform.forced = Platform::kFargate;
  fixing.run();
  EXPECT_EQ(written(fixing), (Resources{{500, 768 * kMi}, {500, 768 * kMi}}));
}

TEST(FixPlan, WritesNothingThatALimitRangeSuppliesOrRefuses) {
  Fixing supplied(
      deployment_yaml("{requests: {cpu: 800m}}") +
      object("LimitRange", "{limits: [{type: Container, default: {cpu: 1, memory: 1Gi}}]}"));
  supplied.history["main"] = week();
  supplied.run();
  EXPECT_LT(written(supplied).requests.cpu, 200);
  EXPECT_EQ(written(supplied).limits, Amounts{});
  EXPECT_EQ(written(supplied).requests.memory, 192 * kMi);

  Fixing refused(deployment_yaml("{requests: {memory: 90Mi}, limits: {memory: 100Mi}}") +
                 object("LimitRange", "{limits: [{type: Pod, max: {memory: 150Mi}}]}"));
  refused.history["main"] = week();
  EXPECT_THAT(held_back_in(refused.run()), HasSubstr("its pods would be refused"));
  EXPECT_EQ(written(refused).limits.memory, 100 * kMi);
}

TEST(FixPlan, RaisesNothingPastAQuota) {
  Fixing fixing(deployment_yaml("{requests: {memory: 90Mi}}") +
                object("ResourceQuota", "{hard: {requests.memory: 300Mi}}"));
  fixing.history["main"] = week();
  EXPECT_THAT(held_back_in(fixing.run()), HasSubstr("ResourceQuota it allows 300Mi"));
  EXPECT_EQ(written(fixing).requests.memory, 90 * kMi);
}

TEST(FixPlan, GivesNoHistoryToAWorkloadThatIsDefinedTwice) {
  Fixing fixing(kLarge + kLarge);
  fixing.history["main"] = week();
  EXPECT_THAT(held_back_in(fixing.run()), HasSubstr("define it more than once"));
  EXPECT_EQ(written(fixing), (Resources{{800, kGi}, {std::nullopt, 2 * kGi}}));
}

TEST(FixPlan, SkipsAPlatformsWorkloadOnlyWithNoSource) {
  const std::string managed =
      "{kind: Deployment, metadata: {name: app, labels: {addonmanager.kubernetes.io/mode: "
      "Reconcile}}, spec: {template: {spec: {containers: [{name: main, resources: {limits: {cpu: "
      "300m}}}]}}}}";
  const ClusterState live = state_of(managed);
  const FixPlan plan = plan_for(live);
  EXPECT_THAT(plan.changes, IsEmpty());
  EXPECT_THAT(held_back_in(plan), HasSubstr("addon-manager"));
  EXPECT_EQ(Fixing(managed).run().changes.size(), 1);
}

TEST(FixPlan, SpreadsDns) {
  Fixing fixing(
      "{kind: Deployment, metadata: {name: coredns}, spec: {replicas: 1, template: {metadata: "
      "{labels: {k8s-app: kube-dns}}, spec: {containers: [{name: coredns, resources: {requests: "
      "{cpu: 100m, memory: 30Mi}, limits: {memory: 30Mi}}}]}}}}");
  fixing.run();
  std::vector<std::string> left;
  for (const Finding& finding : fixing.check()) left.push_back(finding.rule);
  EXPECT_THAT(left, ElementsAre("dns-autoscaling-off", "dns-pdb-missing"));
  EXPECT_THAT(fixing.run().changes, IsEmpty());
}

TEST(FixPlan, EditsTheAddonsValuesOnce) {
  const ClusterState nothing(Inventory{}, {});
  FixOptions options{.addon = read_addon_config(R"({"computeType": "Fargate"})", "addon.json")};
  Doc& values = *options.addon.values;
  for (const Change& change : plan_for(nothing, {}, options).changes) {
    for (const Edit& edit : change.addon_edits) values = edited(values, edit);
  }
  EXPECT_TRUE(values.at_path("autoScaling.enabled").is_true());
  EXPECT_EQ(values.at_path("resources.requests.cpu").text(), "250m");
  EXPECT_THAT(plan_for(nothing, {}, options).changes, IsEmpty());
}

template <typename Value>
Value one_of(std::vector<Value> values) {
  return *rc::gen::elementOf(std::move(values));
}

std::string any_resources() {
  Resources made{{one_of<Amount>({{}, 20, 300, 1000}), one_of<Amount>({{}, 64 * kMi, kGi})}};
  made.limits = {one_of<Amount>({{}, made.requests.cpu, 2000}),
                 one_of<Amount>({{}, made.requests.memory, 2 * kGi})};
  return yaml_of(made);
}

Fixing any_fixing() {
  std::string yaml = deployment_yaml(
      any_resources() + one_of<std::string>({"", "}, {name: side, resources: " + any_resources()}));
  yaml += one_of<std::string>({"", hpa("targetCPUUtilizationPercentage: 70"),
                               object("VerticalPodAutoscaler", "{targetRef: {name: app}}")});
  yaml += one_of<std::string>(
      {"", "", object("LimitRange", "{limits: [{type: Container, max: {cpu: 2, memory: 2Gi}}]}"),
       object("LimitRange", "{limits: [{type: Container, maxLimitRequestRatio: {memory: 2}}]}"),
       object("ResourceQuota", "{hard: {limits.cpu: 20, requests.memory: 3Gi}}")});
  RC_LOG() << yaml;
  Fixing fixing(yaml);
  for (const char* container : {"main", "side"}) {
    const int days = one_of<int>({0, 2, 7, 7});
    RC_LOG() << container << " has " << days << " days\n";
    if (days > 0) fixing.history[container] = days == 2 ? two_days() : week();
  }
  if (one_of<int>({0, 0, 1}) == 1) fixing.policy.platform.forced = Platform::kFargate;
  if (one_of<int>({0, 0, 1}) == 1) {
    fixing.policy.sizing.defaults.containers = {{{{"*", "*"}}, {{{50, 64 * kMi}, {{}, kGi}}}}};
  }
  fixing.options.only = one_of<std::vector<std::string>>(
      {{}, {}, {}, {"advice"}, {"cpu-limit-set"}, {"memory-limit-missing", "limit-only"}});
  RC_LOG() << "Fargate " << fixing.policy.platform.forced.has_value() << ", no defaults "
           << fixing.policy.sizing.defaults.empty() << ", only " << join(fixing.options.only, ",")
           << "\n";
  return fixing;
}

bool has_finding(const std::vector<Finding>& findings, const std::string& rule,
                 const std::string& container) {
  return std::ranges::any_of(
      findings, [&](const Finding& one) { return one.rule == rule && one.container == container; });
}

RC_GTEST_PROP(FixPlan, ASecondRunChangesNothing, ()) {
  Fixing fixing = any_fixing();
  fixing.run();
  const std::string once = spec_of(fixing.objects.front());
  const bool is_still = fixing.run().changes.empty();
  RC_ASSERT(spec_of(fixing.objects.front()) == once);
  RC_ASSERT(is_still);
}

RC_GTEST_PROP(FixPlan, CheckReportsOnlyWhatWasHeldBackAndNoNewRefusal, ()) {
  Fixing fixing = any_fixing();
  fixing.options.only.clear();
  fixing.options.max_reduction = one_of<std::optional<double>>({{}, 0.25});
  const std::vector<Finding> before = fixing.check();
  const FixPlan plan = fixing.run();
  RC_LOG() << spec_of(fixing.objects.front()) << "\n" << held_back_in(plan);
  for (const Finding& left : fixing.check()) {
    RC_LOG() << left.rule << ": " << left.message << "\n";
    if (!has_finding(before, left.rule, left.container)) {
      RC_ASSERT(left.severity != Severity::kError);
    } else if (left.workload.kind == "Deployment") {
      RC_ASSERT(std::ranges::count(plan.held_back, left.rule, &HeldBack::rule) > 0);
    }
  }
}

}  // namespace snug::fix_plan_test
