// The policy's defaults, from the file to advice, to admission objects and to a starter.

#include <gmock/gmock.h>

#include "base/yaml.h"
#include "config/policy.h"
#include "defaults/defaults.h"
#include "defaults/starter_policy.h"
#include "engine/policy_terms.h"
#include "sizing/advise.h"
#include "support/error_of.h"
#include "support/temp_folder.h"
#include "unit/scenario.h"

namespace snug::unit_defaults_test {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr Amount kUnset;
constexpr const char* kForAll = "{containers: {'*/*': {limits: {memory: 128Mi}}}}";

class PolicyDefaults : public testing::Test {
 protected:
  Settings read(const std::string& defaults) const {
    return read_policy(folder.write("p.yaml", "version: 1\ndefaults: " + defaults), policy_terms())
        .sizing;
  }
  Advice advice(const std::string& defaults) const { return advise(state, read(defaults)).front(); }
  AdmissionPlan plan(const std::string& defaults) {
    return plan_admission(state, read(defaults).defaults, "v1", warnings);
  }

  TempFolder folder;
  Warnings warnings;
  ClusterState state = state_of(deployment_yaml("{}"));
};

std::string reasons_of(const Advice& advice) {
  std::string text;
  for (const Reason& reason : advice.reasons) text += reason.text;
  return text;
}

TEST_F(PolicyDefaults, GiveASmallRequestWithALimitAndNameTheLine) {
  const Advice row = advice(kForAll);
  EXPECT_EQ(row.basis, Basis::kDefault);
  EXPECT_EQ(row.suggested, (Resources{{kUnset, 32 * kMi}, {kUnset, 128 * kMi}}));
  EXPECT_THAT(reasons_of(row), HasSubstr("p.yaml:2"));
}

TEST_F(PolicyDefaults, YieldToWhatIsSetSeenOrUnread) {
  give_history(state, "app", "main", summary_of({{.length = kHour}}));
  EXPECT_EQ(advice(kForAll).suggested->limits.memory, kUnset);
  EXPECT_THAT(reasons_of(advice(kForAll)), HasSubstr("is left out: its memory peaked at 180Mi"));
  give_history(state, "app", "main", summary_of({{}}));
  EXPECT_EQ(advice(kForAll).basis, Basis::kHistory);
  state.history.failures[state.workloads()[0]->key] = "timed out";
  EXPECT_FALSE(advice(kForAll).suggested);
  for (const char* set : {"{requests: {memory: 1Gi}}", "{limits: {memory: 16Mi}}"}) {
    state = state_of(deployment_yaml(set));
    EXPECT_FALSE(advice(kForAll).suggested) << set;
  }
}

TEST_F(PolicyDefaults, RankInitContainersBetweenAStarAndAName) {
  const Defaults defaults =
      read(
          "{initContainers: {limits: {memory: 2Gi}}, containers: {'*/small': {limits: {memory: "
          "16Mi}}, 'a/b/*': {requests: {memory: 64Mi}, limits: {memory: 1Gi}}}}")
          .defaults;
  const auto chosen = [&](const char* name, Role role) {
    return defaults.choose(defaults.entries_for({{"a", "b"}, name}, role), {}).resources;
  };
  EXPECT_EQ(chosen("setup", Role::kInit).limits.memory, 2 * kGi);
  EXPECT_EQ(chosen("setup", Role::kSidecar).limits.memory, kGi);
  EXPECT_EQ(chosen("small", Role::kInit), (Resources{{kUnset, 16 * kMi}, {kUnset, 16 * kMi}}));
}

TEST_F(PolicyDefaults, ChooseATierByNodesAndNeverGuessOne) {
  const std::string tiers =
      "{containers: {'app/*': {tiers: [{maxNodes: 1, requests: {cpu: 1}}, {requests: {cpu: 2}}]}}}";
  EXPECT_FALSE(advice(tiers).suggested);
  EXPECT_THAT(reasons_of(advice(tiers)), HasSubstr("--nodes"));
  EXPECT_THAT(error_of([&] { plan(tiers); }), HasSubstr("--nodes"));
  state = state_of(deployment_yaml("{}") + "---\n{kind: Node, metadata: {name: a}}");
  EXPECT_EQ(advice(tiers).suggested->requests.cpu, 1000);
  Settings grown = read(tiers);
  grown.defaults.nodes = 2;
  EXPECT_EQ(advise(state, grown).front().suggested->requests.cpu, 2000);
}

TEST_F(PolicyDefaults, AreRefusedWhenTheyCannotHold) {
  for (const auto& [entry, message] :
       {std::pair{"{requests: {cpu: 2}, limits: {cpu: 1}}", "is above the limit"},
        {"{limit: {cpu: 1}}", "Did you mean 'limits'?"},
        {"{tiers: [{maxNodes: 3}]}", "outgrows the last"},
        {"{tiers: [{maxNodes: 3}, {maxNodes: 2}, {}]}", "from the smallest up"}}) {
    const std::string section = std::string("{initContainers: ") + entry + "}";
    EXPECT_THAT(error_of([&] { read(section); }), HasSubstr(message));
  }
}

TEST_F(PolicyDefaults, AreWithheldAtAdmissionWhereTheyWouldHarm) {
  EXPECT_EQ(plan(kForAll).objects.children().size(), 1);
  give_history(state, "app", "main", summary_of({{}}));
  EXPECT_TRUE(plan(kForAll).objects.children().empty());
  EXPECT_EQ(plan(kForAll).withheld.at(0).text(),
            "LimitRange withheld in default: app/main would get a memory limit of 128Mi, and its "
            "memory peaked at 180Mi.");
  EXPECT_THAT(to_yaml(plan("{containers: {'*/main': {limits: {memory: 128Mi}}}}").objects),
              HasSubstr("\"default/app/main\""));
  state = state_of(deployment_yaml("{requests: {memory: 1Gi}}"));
  EXPECT_THAT(plan(kForAll).withheld.at(0).reason, HasSubstr("would be refused"));
}

TEST_F(PolicyDefaults, GiveNoLimitUnderASpikeOrASettingThatIsUnknown) {
  Summary spiking = summary_of({{.mebibytes = level(50)}});
  spiking.marks.high_water = 200 * kMi;
  give_history(state, "app", "main", spiking);
  EXPECT_THAT(plan(kForAll).withheld.at(0).reason, HasSubstr("the kernel saw it reach 200Mi"));
  state = state_of(deployment_yaml(
      "{}", "env: [{name: JAVA_OPTS, valueFrom: {secretKeyRef: {name: s, key: k}}}]"));
  EXPECT_THAT(plan(kForAll).withheld.at(0).reason, HasSubstr("settings are not all known"));
  EXPECT_EQ(advice(kForAll).suggested->limits.memory, kUnset);
}

TEST_F(PolicyDefaults, GiveNoRequestThatWouldScaleAnAutoscalerOut) {
  const std::string hpa =
      "---\n{kind: HorizontalPodAutoscaler, metadata: {name: h}, spec: {scaleTargetRef: {kind: "
      "Deployment, name: app}, maxReplicas: 50, targetCPUUtilizationPercentage: 70}}\n";
  const std::string small = "{containers: {'*/*': {requests: {cpu: 10m}}}}";
  state = state_of(deployment_yaml("{}") + hpa);
  EXPECT_THAT(plan(small).withheld.at(0).reason,
              HasSubstr("70% of that, and its usage is unknown"));
  EXPECT_FALSE(advice(small).suggested);
  give_history(state, "app", "main", summary_of({{}}));
  EXPECT_THAT(plan("{containers: {'*/main': {requests: {cpu: 10m}}}}").withheld.at(0).reason,
              HasSubstr("it uses 100m"));
  EXPECT_TRUE(plan("{containers: {'*/*': {requests: {cpu: 200m}}}}").withheld.empty());

  // A sidecar's default is what lets the autoscaler work.
  state = state_of(
      "{kind: Deployment, metadata: {name: app}, spec: {template: {spec: {containers: [{name: "
      "main, resources: {requests: {cpu: 1}}}, {name: proxy}]}}}}\n" +
      hpa);
  EXPECT_TRUE(plan(small).withheld.empty());
  give_history(state, "app", "proxy", summary_of({{.millicores = level(30)}}));
  EXPECT_TRUE(plan(small).withheld.empty());
}

TEST_F(PolicyDefaults, InAStarterAreLiveOnlyWhereMeasured) {
  std::string pods;
  for (const std::string name : {"a", "b"}) {
    pods +=
        "---\n{kind: Pod, metadata: {name: " + name +
        "}, spec: {initContainers: [{name: setup}], containers: [{name: main}, {name: ship}]}}\n";
  }
  state = state_of(pods);
  const auto starter = [&] { return starter_policy(advise(state, {.adds_memory_limits = true})); };
  const auto loaded = [&] {
    return read_policy(folder.write("s.yaml", starter()), policy_terms()).sizing.defaults;
  };
  EXPECT_THAT(starter(), HasSubstr("# \"*/ship\":"));
  EXPECT_THAT(starter(), Not(HasSubstr("*/main")));
  EXPECT_TRUE(loaded().empty());
  give_history(state, "a", "ship", summary_of({{}}));
  EXPECT_GE(loaded().containers.at(0).second.resources.requests.memory, 180 * kMi);
  EXPECT_EQ(loaded().containers.at(0).second.resources.limits.memory, kUnset);
  give_history(state, "b", "ship", summary_of({{.mebibytes = level(400)}}));
  EXPECT_GT(loaded().containers.at(0).second.resources.limits.memory, 400 * kMi);
}

TEST_F(PolicyDefaults, InAStarterCountAWorkloadThatIsDefinedTwiceOnce) {
  state = state_of(
      "{kind: Pod, metadata: {name: a}, spec: {initContainers: [{name: setup}], containers: "
      "[{name: main}]}}");
  std::vector<Advice> rows = advise(state, {});
  const std::string once = starter_policy(rows);
  for (Advice& row : advise(state, {})) rows.push_back(std::move(row));
  EXPECT_EQ(starter_policy(rows), once);
  EXPECT_THAT(once, HasSubstr("Found 1 container with"));
}

}  // namespace snug::unit_defaults_test
