// What narrows a run on a repository, and what says how much of it was seen.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "fix_fixture.h"

namespace snug::testbed::repository_flags_test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::string deployment(const std::string& name, const std::string& ns = "shop") {
  return fmt::format(R"(---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {}, namespace: {}}}
spec:
  template:
    spec:
      containers:
        - name: app
          image: app:1
          resources:
            requests: {{cpu: 1, memory: 1Gi}}
            limits: {{cpu: 2, memory: 1Gi}}
)",
                     name, ns);
}

std::string release(const std::string& name, const std::string& metadata = "namespace: shop") {
  return fmt::format(R"(---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: {}, {}}}
spec:
  chart:
    spec: {{chart: app, version: 1.0.0, sourceRef: {{kind: HelmRepository, name: charts}}}}
  values: {{replicas: 2}}
)",
                     name, metadata);
}

class RepositoryFlags : public FixTest {
 protected:
  SnugResult snug(const std::string& arguments) const { return shell("\"$snug\" " + arguments); }

  // The value of `key` in each finding of the rule.
  std::vector<std::string> found(const std::string& flags, const std::string& rule,
                                 const char* key = "workload") const {
    const Doc result = snug("check -o json " + flags).json();
    std::vector<std::string> values;
    for (const Doc& finding : result["findings"]) {
      if (finding["rule"].text() == rule) values.push_back(finding[key].text());
    }
    return values;
  }
  std::vector<std::string> limited(const std::string& flags) const {
    return found(flags, "cpu-limit-set");
  }
  std::vector<std::string> unread(const std::string& flags = "") const {
    return found("-f . " + flags, "source-unread");
  }
};

TEST_F(RepositoryFlags, ExcludeStartsFromHereAndFromTheNamedFolder) {
  folder.write("repo/k8s/api.yaml", deployment("api"));
  folder.write("repo/tf/values.yaml", "apiVersion: v1\nkind: [\n");
  EXPECT_EQ(snug("check -f repo").status, 3);
  for (const std::string glob : {"'tf/**'", "repo/tf", "values.yaml", "'[t]f'"}) {
    EXPECT_EQ(snug("check -f repo --exclude " + glob).status, 0) << glob;
  }
  EXPECT_THAT(snug("check -f repo --exclude '*.yaml'").errors, HasSubstr("leave something"));
}

TEST_F(RepositoryFlags, ThePolicyExcludesFromItsOwnFolderAndAFlagTakesBack) {
  for (const char* name : {"api", "web"})
    folder.write(fmt::format("repo/k8s/{}.yaml", name), deployment(name));
  folder.write("repo/.snug.yaml", "version: 1\nexclude: [/k8s/web.yaml]\n");
  const std::string flags = "-f repo --policy repo/.snug.yaml ";
  EXPECT_THAT(limited(flags), ElementsAre("api"));
  EXPECT_THAT(limited(flags + "--exclude '!web.yaml'"), ElementsAre("api", "web"));
  shell("fix --write " + flags);
  EXPECT_THAT(file("repo/k8s/api.yaml"), Not(HasSubstr("cpu: 2")));
  EXPECT_EQ(file("repo/k8s/web.yaml"), deployment("web"));
}

TEST_F(RepositoryFlags, ThePolicyCanNeitherRunNorFetch) {
  folder.write("api.yaml", deployment("api"));
  for (const std::string key : {"render: touch ran", "pull: true"}) {
    folder.write(".snug.yaml", "version: 1\n" + key + "\n");
    EXPECT_EQ(shell("\"$snug\" check -f . || test $? = 2 -a ! -e ran").status, 0) << key;
    EXPECT_THAT(snug("check -f .").errors, HasSubstr(".snug.yaml:2")) << key;
  }
}

TEST_F(RepositoryFlags, MistakesAreNamedAndNoValueIsQuoted) {
  folder.write("api.yaml", deployment("api"));
  for (const auto& [flags, message] : std::vector<std::pair<std::string, std::string>>{
           {"-f api.yaml --render make", "one folder"},
           {"-f . -f . --render make", "one folder"},
           {"--pull", "--pull is for files"},
           {"--set a=hunter2", "--set is for a Helm chart"},
           {"-f . --set password=a,hunter2", "KEY=VALUE"},
           {"-f . --set hunter2", "KEY=VALUE"},
           {"-f . --kube-version latest", "like 1.34"},
           {"-f . --workload shop/", "like api"},
           {"-f . --workload api,apj", "The nearest names are shop/api"},
           {"-f . --workload api -n data", "no workload 'api' in the namespace 'data'"}}) {
    const SnugResult result = snug("check " + flags);
    EXPECT_EQ(result.status, 2) << flags;
    EXPECT_THAT(result.errors, AllOf(HasSubstr(message), Not(HasSubstr("hunter2"))));
  }
}

TEST_F(RepositoryFlags, SetAndKubeVersionReachTheChart) {
  SKIP_WITHOUT("helm");
  folder.write("chart/Chart.yaml", "{apiVersion: v2, name: api, version: 1.0.0}\n");
  folder.write(
      "chart/templates/api.yaml",
      deployment("'{{ required \"name\" .Values.name }}-{{ .Capabilities.KubeVersion.Minor }}'"));
  const std::string flags =
      "-f chart --kube-version 1.29 --set 'name=api,list={a,b}' --set key=hunter2";
  EXPECT_THAT(limited(flags), ElementsAre("api-29"));
  for (const std::string command : {"check -o json ", "fix -o json ", "report "}) {
    const SnugResult result = snug(command + flags);
    EXPECT_THAT(result.output + result.errors, Not(HasSubstr("hunter2"))) << command;
  }
}

TEST_F(RepositoryFlags, AValueOfSetThatHelmRefusesIsNotQuoted) {
  SKIP_WITHOUT("helm");
  folder.write("chart/Chart.yaml", "{apiVersion: v2, name: api, version: 1.0.0}\n");
  folder.write("chart/templates/api.yaml",
               R"({{ fail (print "weak: " .Values.a " " .Values.b) }})");
  const SnugResult result = snug(R"(check -f chart --set 'a=hunter\,2,b={tiger,swordfish}')");
  EXPECT_THAT(result.output + result.errors, HasSubstr("weak: … [… …]"));
}

TEST_F(RepositoryFlags, AWorkloadGoesByItsNameKindOrNamespace) {
  folder.write("all.yaml", deployment("api") + deployment("api", "data") + deployment("web"));
  const auto namespaces = [&](const std::string& name) {
    return found("-f . --workload " + name, "cpu-limit-set", "namespace");
  };
  EXPECT_THAT(namespaces("api"), ElementsAre("data", "shop"));
  EXPECT_THAT(namespaces("deploy/api"), ElementsAre("data", "shop"));
  EXPECT_THAT(namespaces("data/api"), ElementsAre("data"));
  EXPECT_THAT(namespaces("data/Deployment/api --workload web"), ElementsAre("data", "shop"));
  EXPECT_EQ(snug("check -f . --workload statefulset/api").status, 2);
  EXPECT_EQ(snug("fit -f . --workload apj").status, 2);
}

TEST_F(RepositoryFlags, FixChangesOneWorkloadAndItsOwnAutoscaler) {
  const auto with_vpa = [](const std::string& name, const std::string& target) {
    return deployment(name) + fmt::format(R"(---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {{name: {0}, namespace: shop}}
spec: {{targetRef: {{kind: Deployment, name: {0}}}}}
)",
                                          target);
  };
  const std::string others = with_vpa("web", "web") + with_vpa("db", "elsewhere");
  folder.write("all.yaml", with_vpa("api", "api") + others);
  shell("fix -f . --only vpa-controls-limits --workload api --write");
  const std::string text = file("all.yaml");
  ASSERT_THAT(text, testing::EndsWith(others));
  EXPECT_THAT(text.substr(0, text.size() - others.size()),
              AllOf(HasSubstr("RequestsOnly"), Not(HasSubstr("cpu: 2"))));
}

TEST_F(RepositoryFlags, ASnapshotKeepsTheWorkloadsThatItWasTakenFor) {
  folder.write("k8s/all.yaml", deployment("api") + deployment("web"));
  const Doc receipt = snug("snapshot -f k8s --workload api --out a.snug -o json").json();
  EXPECT_EQ(receipt["inputs"].children().size(), 1);
  EXPECT_THAT(limited("--snapshot a.snug"), ElementsAre("api"));
}

TEST_F(RepositoryFlags, EveryCommandListsItsInputs) {
  folder.write("api.yaml", deployment("api"));
  folder.write("db.yaml", release("db"));
  for (const std::string command : {"check", "report", "fix", "recommend", "owners", "fargate"}) {
    const Doc result = snug(command + " -f . -o json").json();
    std::vector<std::string> entries;
    for (const Doc& input : result["inputs"]) {
      if (input["status"].text() == "read") {
        EXPECT_TRUE(input["reason"].is_null());
        continue;
      }
      EXPECT_THAT(input["reason"].text(), HasSubstr("pull"));
      entries.push_back(fmt::format("{} {} {}/{} {}:{} {}", input["type"].text(),
                                    input["kind"].text(), input["namespace"].text(),
                                    input["name"].text(), input["file"].text(),
                                    input["line"].text(), input["status"].text()));
    }
    EXPECT_THAT(entries, ElementsAre("flux HelmRelease shop/db db.yaml:2 values-only")) << command;
    const bool has_findings = command == "check" || command == "report";
    EXPECT_EQ(contains(join(result["warnings"].texts(), " "), "db was not wholly read"),
              !has_findings)
        << command;
  }
  for (const std::string command : {"check", "report", "report -o table", "fix", "recommend"}) {
    const SnugResult result = snug(command + " -f .");
    EXPECT_THAT(result.output + result.errors, HasSubstr("in full, 1 values-only.")) << command;
  }
}

TEST_F(RepositoryFlags, NothingButUnreadSourcesIsAResult) {
  folder.write("db.yaml", release("db"));
  EXPECT_THAT(unread(), ElementsAre("db"));
  EXPECT_EQ(snug("check -f .").status, 0);
  EXPECT_EQ(snug("check -f . --fail-on warning").status, 1);
  EXPECT_EQ(snug("report -f .").status, 0);
  EXPECT_THAT(snug("check -f . -o github").output,
              HasSubstr("file=db.yaml,line=2,title=source-unread"));
  EXPECT_THAT(snug("fix -f .").errors,
              AllOf(HasSubstr("Nothing to fix in what was read."), HasSubstr("pull")));
  EXPECT_THAT(snug("recommend -f .").errors, AllOf(HasSubstr("no workloads"), HasSubstr("pull")));
}

TEST_F(RepositoryFlags, ABrokenFileIsAFailureAndNoFinding) {
  folder.write("api.yaml", deployment("api") + "---\napiVersion: v1\nkind: [\n");
  EXPECT_EQ(snug("check -f .").status, 3);
  EXPECT_THAT(unread(), IsEmpty());
}

TEST_F(RepositoryFlags, UnreadSourcesAreNarrowedExemptedAndAccepted) {
  folder.write(
      "all.yaml",
      deployment("api") + release("db") + release("cache", "namespace: data") +
          release("mail", "namespace: shop, annotations: {snug/exempt.source-unread: Bought in.}"));
  EXPECT_THAT(unread(), testing::UnorderedElementsAre("db", "cache"));
  EXPECT_THAT(unread("-n data"), ElementsAre("cache"));
  EXPECT_THAT(unread("--workload db"), ElementsAre("db"));
  EXPECT_THAT(unread("--workload api"), IsEmpty());
  folder.write(
      ".snug.yaml",
      "version: 1\nexemptions: [{match: data/cache/*, rules: [source-unread], reason: why}]\n");
  EXPECT_THAT(unread(), ElementsAre("db"));
  snug("check -f . --write-baseline known");
  folder.write("new.yaml", release("queue"));
  EXPECT_THAT(unread("--baseline known"), ElementsAre("queue"));
}

TEST_F(RepositoryFlags, ManyUnreadSourcesDoNotBuryAFinding) {
  std::string text = deployment("api");
  for (int index = 0; index < 70; ++index) text += release(fmt::format("app-{}", index));
  folder.write("all.yaml", text);
  const std::string table = snug("check -f .").output;
  EXPECT_LT(std::ranges::count(table, '\n'), 30) << table;
  EXPECT_LT(table.find("cpu-limit-set: 1"), table.find("source-unread: 70"));
  EXPECT_THAT(table, HasSubstr("And 67 more"));
  EXPECT_THAT(snug("check -f . -o wide").output, HasSubstr("shop/app-69"));
}

TEST_F(RepositoryFlags, TwoEnvironmentsOfOneLineGiveOneFinding) {
  SKIP_WITHOUT("kustomize");
  folder.write("base/api.yaml", deployment("api"));
  folder.write("base/kustomization.yaml", "resources: [api.yaml]\n");
  folder.write("east/kustomization.yaml", "resources: [../base]\n");
  folder.write("west/kustomization.yaml", "resources: [../base]\n");
  folder.write("test/kustomization.yaml", "namespace: test\nresources: [../base]\n");
  EXPECT_THAT(found("-f .", "cpu-limit-set", "namespace"), ElementsAre("shop", "test"));
}

std::string custom(const std::string& version, const std::string& kind, const std::string& spec) {
  return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{name: {}}}, spec: {}}}\n",
                     version, kind, lower(kind), spec);
}

constexpr const char* kPods = "{spec: {containers: [{name: app, resources: {limits: {cpu: 1}}}]}}";

TEST_F(RepositoryFlags, PodsInAnUnknownKindAreNamedWithAStepThatWorks) {
  folder.write("all.yaml",
               custom("a.example/v1", "Deep", fmt::format("{{worker: {{pod: {}}}}}", kPods)) +
                   custom("a.example/v1", "Flat",
                          "{containers: [{name: app, resources: {limits: {cpu: 1}}}]}") +
                   custom("a.example/v1", "Sized", "{db: {resources: {limits: {cpu: 1}}}}") +
                   custom("a.example/v1", "Two", fmt::format("{{head: {0}, worker: {0}}}", kPods)) +
                   custom("jobset.x-k8s.io/v1", "Listed", fmt::format("{{jobs: [{}]}}", kPods)));
  EXPECT_THAT(unread(), testing::UnorderedElementsAre("deep", "flat", "sized", "two", "listed"));
  std::string policy = "version: 1\nkinds:\n";
  for (const std::string& step : found("-f .", "source-unread", "fix")) {
    const std::size_t start = step.find('{');
    if (start != std::string::npos)
      policy += "  - " + step.substr(start, step.size() - start - 1) + "\n";
  }
  folder.write(".snug.yaml", policy);
  EXPECT_THAT(unread(), ElementsAre("two", "listed"));
  EXPECT_THAT(limited("-f ."), ElementsAre("deep", "flat", "sized"));
}

TEST_F(RepositoryFlags, AMisspeltDeployerIsAFailure) {
  folder.write("all.yaml", deployment("api") +
                               custom("helm.toolkit.fluxcd.io/v2", "Helmrelease", "{}") +
                               custom("argoproj.io/v1alpha1", "Aplication", "{}") +
                               custom("argoproj.io/v1alpha1", "AppProject", "{}"));
  const SnugResult result = snug("check -f .");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.errors, AllOf(HasSubstr("Write 'HelmRelease'"),
                                   HasSubstr("Write 'Application'"), Not(HasSubstr("AppProject"))));
}

TEST_F(RepositoryFlags, WhatOnlySpeaksOfPodsIsNoSource) {
  const std::string rules = fmt::format("{{rules: [{}]}}", kPods);
  folder.write(
      "all.yaml",
      deployment("api") + custom("kyverno.io/v1", "ClusterPolicy", rules) +
          custom("mutations.gatekeeper.sh/v1", "Assign", rules) +
          custom("apiextensions.k8s.io/v1", "CustomResourceDefinition", rules) +
          custom("v1", "PersistentVolumeClaim", "{resources: {requests: {storage: 1Gi}}}") +
          custom("a.example/v1", "Volume", "{resources: {requests: {storage: 1Gi}}}") +
          custom("a.example/v1", "Watch", "{containers: [app]}"));
  EXPECT_THAT(unread(), IsEmpty());
}

}  // namespace snug::testbed::repository_flags_test
