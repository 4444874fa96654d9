#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "base/os/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "check/baseline.h"
#include "check/check.h"
#include "engine/policy_terms.h"
#include "kube/eks/fargate_sizes.h"
#include "sizing/advise.h"
#include "support/error_of.h"
#include "support/programs.h"
#include "support/temp_folder.h"
#include "unit/scenario.h"

namespace snug::check_rules_test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* kSound = "{requests: {cpu: 100m, memory: 200Mi}, limits: {memory: 200Mi}}";
constexpr const char* kLimited =
    "{requests: {cpu: 100m, memory: 200Mi}, limits: {cpu: 1, memory: 200Mi}}";

std::string object(const std::string& kind, const std::string& spec,
                   const std::string& metadata = "name: app") {
  return fmt::format("---\n{{kind: {}, metadata: {{{}}}, spec: {{{}}}}}\n", kind, metadata, spec);
}
std::string pods(const std::string& spec) {
  return object("Deployment", "template: {spec: {" + spec + "}}");
}
std::string range(const std::string& item) {
  return object("LimitRange", "limits: [{" + item + "}]");
}
std::string quota(const std::string& hard) {
  return object("ResourceQuota", "hard: {" + hard + "}");
}
std::string vpa(const std::string& policies, const std::string& mode = "Auto") {
  return object("VerticalPodAutoscaler",
                "targetRef: {kind: Deployment, name: app}, updatePolicy: {updateMode: " + mode +
                    "}, resourcePolicy: {containerPolicies: [" + policies + "]}");
}
std::string hpa(const std::string& target = "averageUtilization: 70") {
  return object("HorizontalPodAutoscaler",
                "scaleTargetRef: {kind: Deployment, name: app}, metrics: [{resource: {name: cpu, "
                "target: {" +
                    target + "}}}]");
}
constexpr const char* kRequestsOnly = "{containerName: '*', controlledValues: RequestsOnly}";

class Rules : public testing::Test {
 protected:
  // The ids of the findings, in the rules' order.
  std::vector<std::string> found_in(const ClusterState& state) {
    const auto advice = advise(state, policy.sizing, policy.platform);
    const auto workloads = checked_workloads(state, policy.platform, advice);
    results = run_rules({state, policy, workloads}, warnings);
    return ids();
  }
  std::vector<std::string> found(const std::string& yaml) {
    Inventory inventory;
    parse_yaml_documents(yaml, "app.yaml",
                         [&](const Doc& doc) { add_object(inventory, doc, {.file = "app.yaml"}); });
    return found_in(ClusterState(std::move(inventory), {}));
  }
  std::vector<std::string> ids() const {
    std::vector<std::string> all;
    for (const Finding& finding : results.findings) all.push_back(finding.rule);
    return all;
  }
  const Finding& first() const { return results.findings.at(0); }
  Policy read(const std::string& text) const {
    return read_policy(folder.write("policy.yaml", "version: 1\n" + text), policy_terms());
  }

  TempFolder folder;
  Policy policy;
  Warnings warnings;
  RuleResults results;
};

TEST_F(Rules, TellApartNoRequestNoLimitAndALimitOnly) {
  EXPECT_THAT(found(deployment_yaml(kSound)), IsEmpty());
  EXPECT_THAT(found(deployment_yaml("{}")),
              ElementsAre("cpu-request-missing", "memory-request-missing", "memory-limit-missing"));
  EXPECT_EQ(first().origin, (Origin{"app.yaml", 2}));
  EXPECT_THAT(found(deployment_yaml("{requests: {cpu: 1, memory: 1Gi}}")),
              ElementsAre("memory-limit-missing"));
  EXPECT_THAT(found(deployment_yaml("{requests: {cpu: 1}, limits: {memory: 1Gi}}")),
              ElementsAre("limit-only"));
}

TEST_F(Rules, DefaultsAndPodLevelResourcesCount) {
  EXPECT_THAT(found(deployment_yaml("{}") +
                    range("type: Container, defaultRequest: {cpu: 1}, default: {memory: 1Gi}")),
              IsEmpty());
  EXPECT_THAT(found(pods(fmt::format("resources: {}, containers: [{{name: a}}]", kSound))),
              IsEmpty());
}

TEST_F(Rules, AnInitContainerHasItsOwnRuleAndASidecarDoesNot) {
  const std::string app = fmt::format("containers: [{{name: a, resources: {}}}], ", kSound);
  EXPECT_THAT(found(pods(app + "initContainers: [{name: b}]")), ElementsAre("init-unbounded"));
  EXPECT_THAT(found(pods(app + "initContainers: [{name: b, restartPolicy: Always}]")),
              Contains("cpu-request-missing"));
}

TEST_F(Rules, ACpuLimitIsAFindingUnlessItIsNeeded) {
  EXPECT_THAT(found(deployment_yaml(kLimited)), ElementsAre("cpu-limit-set"));
  EXPECT_THAT(found(deployment_yaml(kLimited) + quota("limits.cpu: 9")), IsEmpty());
  EXPECT_THAT(found(deployment_yaml("{requests: &same {cpu: 2, memory: 1Gi}, limits: *same}")),
              IsEmpty());
  EXPECT_THAT(found(deployment_yaml(kSound) + range("type: Container, default: {cpu: 1}")),
              ElementsAre("cpu-limit-set"));
  EXPECT_EQ(first().workload.kind, "LimitRange");
  EXPECT_THAT(found(object("Pod", fmt::format("containers: [{{name: a, resources: {}}}]", kLimited),
                           "name: a, labels: {eks.amazonaws.com/fargate-profile: x}")),
              Not(Contains("cpu-limit-set")));
  policy = read("platform: {namespaces: {def*: fargate}}");
  EXPECT_THAT(found(deployment_yaml(kLimited)), Not(Contains("cpu-limit-set")));
}

std::string equal(const std::string& cpu, const std::string& memory) {
  return deployment_yaml(
      fmt::format("{{requests: &a {{cpu: {}, memory: {}}}, limits: *a}}", cpu, memory));
}

TEST_F(Rules, NoFilledFargateSizeHasAFinding) {
  policy.platform.forced = Platform::kFargate;
  for (const Total& size : fargate_sizes()) {
    const Total room = largest_request(size);
    EXPECT_THAT(found(equal(cpu_quantity(room.cpu), memory_quantity(room.memory))), IsEmpty());
  }
}

TEST_F(Rules, FargateSizesThatJumpWasteOrDoNotExist) {
  EXPECT_THAT(found(equal("17", "8Gi")), IsEmpty());
  policy.platform.forced = Platform::kFargate;
  EXPECT_THAT(found(equal("17", "8Gi")), ElementsAre("fargate-too-large"));
  EXPECT_THAT(found(equal("16", "120Gi")), ElementsAre("fargate-too-large"));
  EXPECT_THAT(found(equal("1", "8Gi")), ElementsAre("fargate-size-jump"));
  EXPECT_EQ(first().severity, Severity::kWarning);
  EXPECT_EQ(first().fix,
            "At 1 CPU and 7936Mi, limits too, it would be 1vCPU 8GB. Only a week of history can "
            "show that this is safe.");
  EXPECT_THAT(found(equal("1100m", "4Gi")), ElementsAre("fargate-size-jump"));
  EXPECT_EQ(first().fix,
            "At 1 CPU and 4Gi, limits too, it would be 1vCPU 5GB. Only a week of history can show "
            "that this is safe.");
  EXPECT_THAT(found(equal("1", "2Gi")), ElementsAre("fargate-size-jump"));
  EXPECT_EQ(first().severity, Severity::kInfo);
  EXPECT_THAT(found(equal("600m", "1Gi")), ElementsAre("fargate-waste"));
  EXPECT_EQ(first().fix, "It can have 1 CPU and 1792Mi for the same price.");
  EXPECT_THAT(found(equal("900m", "1500Mi")), IsEmpty());
}

TEST_F(Rules, NoCutIsOfferedThatHistoryRulesOut) {
  policy.platform.forced = Platform::kFargate;
  ClusterState state = state_of(equal("1", "8Gi"));
  give_history(state, "app", "main", summary_of({{.mebibytes = level(6500)}}));
  EXPECT_THAT(found_in(state), Not(Contains("fargate-size-jump")));
}

TEST_F(Rules, OtherRulesFollowFargate) {
  policy.platform.forced = Platform::kFargate;
  EXPECT_THAT(found(deployment_yaml("{limits: {cpu: 250m, memory: 256Mi}}") + vpa("")), IsEmpty());
  const std::string burstable =
      deployment_yaml("{requests: {cpu: 250m, memory: 256Mi}, limits: {cpu: 1, memory: 4Gi}}");
  EXPECT_THAT(found(burstable), ElementsAre("fargate-cpu-limit"));
  ClusterState state = state_of(burstable);
  give_history(state, "app", "main", summary_of({{.mebibytes = level(250)}}));
  EXPECT_THAT(found_in(state), Contains("memory-limit-tight"));
  EXPECT_EQ(first().fix, "Raise the request and the limit to 768Mi: Fargate goes by the request.");
}

TEST_F(Rules, HistoryJudgesLimits) {
  ClusterState state = state_of(deployment_yaml(kLimited));
  give_history(state, "app", "main", summary_of({{.mebibytes = level(100), .throttled = 0.3}}));
  EXPECT_THAT(found_in(state), ElementsAre("cpu-limit-set"));
  EXPECT_THAT(first().message, HasSubstr("throttled in 30% of periods"));
  give_history(state, "app", "main", summary_of({{.mebibytes = level(195)}}));
  EXPECT_THAT(found_in(state), ElementsAre("cpu-limit-set", "memory-limit-tight"));

  for (const Bytes limit : {100 * kMi, 200 * kMi}) {
    Summary summary = summary_of({{.mebibytes = level(90)}});
    summary.kills = {{kScenarioEnd - kDay, limit, "app-1"}};
    give_history(state, "app", "main", summary);
    EXPECT_EQ(has(found_in(state), "memory-limit-tight"), limit == 200 * kMi);
  }
}

TEST_F(Rules, ARuntimesSettingMustFitUnderTheLimit) {
  const auto with_go = [&](const std::string& source) {
    return found(deployment_yaml(kSound, "env: [{name: GOMEMLIMIT, " + source + "}]"));
  };
  EXPECT_THAT(with_go("value: 200MiB"), IsEmpty());
  EXPECT_THAT(with_go("valueFrom: {resourceFieldRef: {resource: limits.memory}}"), IsEmpty());
  EXPECT_THAT(with_go("value: 256MiB"), ElementsAre("runtime-above-limit"));
  EXPECT_EQ(first().message, "Its memory limit is 200Mi, and it may use 256Mi by Go's GOMEMLIMIT.");
  EXPECT_THAT(found(deployment_yaml(kSound, "args: [-Xmx200m]")), Contains("runtime-above-limit"));
}

TEST_F(Rules, CatchWhatIsMistyped) {
  const auto with_memory = [&](const std::string& request) {
    return found(
        deployment_yaml("{requests: {cpu: 1, memory: " + request + "}, limits: {memory: 1Gi}}"));
  };
  EXPECT_THAT(with_memory("1GB"), ElementsAre("quantity-invalid"));
  EXPECT_THAT(with_memory("128m"), ElementsAre("quantity-suspicious"));
  EXPECT_THAT(with_memory("2Gi"), ElementsAre("request-above-limit"));
  EXPECT_THAT(found(deployment_yaml("{request: {cpu: 1}}")), Contains("resources-misplaced"));
}

TEST_F(Rules, EveryVpaPolicyNeedsRequestsOnly) {
  const std::string named = "{containerName: main, controlledValues: RequestsOnly}";
  found(object("VerticalPodAutoscaler", "selector: {matchLabels: {app: a}}"));
  EXPECT_THAT(first().message, HasSubstr("any container of its pods"));
  EXPECT_THAT(found(vpa(kRequestsOnly)), IsEmpty());
  EXPECT_THAT(found(vpa("", "Off")), IsEmpty());
  EXPECT_THAT(found(vpa(named) + deployment_yaml(kSound)), IsEmpty());
  for (const std::string& policies :
       {std::string(), named, kRequestsOnly + std::string(", {containerName: a}")}) {
    EXPECT_THAT(found(vpa(policies)), ElementsAre("vpa-controls-limits")) << policies;
  }
  EXPECT_THAT(found(object("Hvpa",
                           "vpa: {template: {spec: {resourcePolicy: {containerPolicies: "
                           "[{containerName: '*', maxAllowed: {cpu: 4}}]}}}}")),
              ElementsAre("vpa-controls-limits", "vpa-max-allowed"));
}

TEST_F(Rules, AnHpaNeedsARequestThatStaysPut) {
  const std::string app = deployment_yaml(kSound);
  EXPECT_THAT(found(app + hpa() + vpa(kRequestsOnly)), ElementsAre("vpa-hpa-conflict"));
  EXPECT_THAT(found(app + hpa() + vpa(kRequestsOnly, "Off")), IsEmpty());
  EXPECT_THAT(found(app + hpa("averageValue: 1") + vpa(kRequestsOnly)), IsEmpty());
  EXPECT_THAT(found(app + hpa() + vpa("{containerName: '*', controlledResources: [memory]}")),
              Not(Contains("vpa-hpa-conflict")));
  EXPECT_THAT(found(deployment_yaml("{}") + hpa()), Contains("hpa-without-request"));
  EXPECT_THAT(found(deployment_yaml("{limits: {cpu: 1}}") + hpa()),
              Not(Contains("hpa-without-request")));
}

TEST_F(Rules, FindWhatANamespaceRefuses) {
  const std::string app = deployment_yaml(kSound);
  for (const char* item :
       {"type: Container, min: {cpu: 200m}", "type: Container, max: {memory: 1Mi}",
        "type: Container, default: {cpu: 50m}", "type: Pod, max: {cpu: 4}",
        "type: Container, maxLimitRequestRatio: {cpu: 2}",
        "type: Container, default: {memory: 2Gi}, max: {memory: 1Gi}"}) {
    EXPECT_THAT(found(app + range(item)), Contains("limitrange-conflict")) << item;
  }
  EXPECT_THAT(found(app + range("type: Pod, min: {cpu: 100m}, max: {memory: 200Mi}")), IsEmpty());
  for (const char* hard : {"limits.cpu: 9", "cpu: 50m", "requests.cpu: 150m"}) {
    EXPECT_THAT(found(app + quota(hard)), ElementsAre("quota-conflict")) << hard;
  }
  EXPECT_THAT(found(app + quota("requests.cpu: 200m")), IsEmpty());
}

TEST_F(Rules, ThePolicySetsSeveritiesAndExemptions) {
  policy = read(R"(rules: {cpu-request-missing: off, memory-limit-missing: error}
exemptions: [{match: "*/main", rules: [memory-request-missing], reason: A test.}])");
  EXPECT_THAT(found(deployment_yaml("{}")), ElementsAre("memory-limit-missing"));
  EXPECT_EQ(first().severity, Severity::kError);
  EXPECT_EQ(results.exempted.at(0).reason, "A test.");
  EXPECT_THAT(error_of([&] { read("rules: {cpu-limit-sett: off}"); }),
              HasSubstr("Did you mean 'cpu-limit-set'"));
  EXPECT_THAT(error_of([&] { read("exemptions:\n- {match: a/b, rules: [limit-only]}"); }),
              HasSubstr(":3: this exemption has no reason"));
}

TEST_F(Rules, AnAnnotationExemptsOnlyWithAKnownRuleAndAReason) {
  const auto annotated = [&](const std::string& annotation) {
    return found(
        object("Deployment", fmt::format("template: {{metadata: {{annotations: {{{}}}}}, spec: "
                                         "{{containers: [{{name: a, resources: {}}}]}}}}",
                                         annotation, kLimited)));
  };
  EXPECT_THAT(annotated("snug/exempt.cpu-limit-set: Licensed by core"), IsEmpty());
  EXPECT_THAT(annotated("snug/exempt.cpu-limit-set.a: Licensed by core"), IsEmpty());
  for (const char* useless :
       {"snug/exempt.cpu-limit-set.b: Licensed by core", "snug/exempt.cpu-limit-set: 'true'",
        "snug/exempt.cpu-limit-st: Why"}) {
    EXPECT_THAT(annotated(useless), ElementsAre("cpu-limit-set")) << useless;
  }
  EXPECT_THAT(warnings.messages,
              ElementsAre(HasSubstr("gives no reason"), HasSubstr("Did you mean 'cpu-limit-set'")));
}

TEST_F(Rules, ABaselineSurvivesMovedLines) {
  found(deployment_yaml("{requests: {cpu: 1}}"));
  const std::string text = baseline_text(results.findings);
  found("\n\n\n" + deployment_yaml("{}"));
  apply_baseline(parse_baseline(text, "baseline.json"), results);
  EXPECT_THAT(ids(), ElementsAre("cpu-request-missing"));
  EXPECT_TRUE(looks_like_baseline("<<<<<<< HEAD\n" + text));
  EXPECT_FALSE(looks_like_baseline("kind: Pod"));
  EXPECT_THAT(error_of([&] { parse_baseline(R"({"snug_baseline": 2})", "new.json"); }),
              HasSubstr("Upgrade snug"));
}

TEST(Baseline, KnowsAChartsTestPodUnderANewRandomName) {
  const auto finding = [](const char* name) {
    return Finding{
        .rule = "limit-only", .workload = {"shop", name, "Pod"}, .origin = {"templates/test.yaml"}};
  };
  RuleResults results{.findings = {finding("web-test-x7k2p"), finding("db-test-x7k2p")}};
  apply_baseline({finding("web-test-ab3de")}, results);
  ASSERT_EQ(results.findings.size(), 1);
  EXPECT_EQ(results.findings[0].workload.name, "db-test-x7k2p");
}

TEST(RuleReference, IsCurrent) {
  std::string page =
      "# Rules\n\n<!-- Generated: SNUG_UPDATE_DOCS=1 build/unit_tests "
      "--gtest_filter='RuleReference.*' -->\n\n[The policy](policy.md#rules-and-exemptions) says "
      "how to change a severity, and how to exempt a finding.\n";
  for (const Rule& rule : rules()) {
    const RuleInfo& info = rule.info;
    page += fmt::format("\n## `{}`\n\n{}\n\n- Subject: {}. Severity: {}.\n- Why: {}\n- Fix: {}\n",
                        info.id, info.summary, info.subject, name_of(info.severity), info.why,
                        info.fix);
    EXPECT_FALSE(info.summary.empty() || info.why.empty() || info.fix.empty()) << info.id;
  }
  const std::string path = source_path("docs/reference/rules.md");
  if (!environment("SNUG_UPDATE_DOCS").empty()) write_file(path, page);
  EXPECT_EQ(read_file(path), page);
}

TEST(RuleReference, EachRuleIsNamedByATest) {
  std::string tests;
  for (const char* root : {"src", "tests"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(root))) {
      if (entry.path().string().ends_with("_test.cc")) tests += read_file(entry.path());
    }
  }
  for (const std::string& id : rule_ids()) EXPECT_TRUE(contains(tests, '"' + id + '"')) << id;
}

}  // namespace snug::check_rules_test
