// At the root of an Argo CD repository, with the real Helm and kustomize.

#include <gmock/gmock.h>

#include "base/json.h"
#include "base/text.h"
#include "shop_fixture.h"

namespace snug::testbed::argocd_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

constexpr auto kLimited = "{requests: {cpu: 2, memory: 4Gi}, limits: {cpu: 3}}";

class ArgoCd : public ShopTest {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("helm");
    SKIP_WITHOUT("kustomize");
    folder.write(".git/config", "[remote \"origin\"]\n\turl = git@git.example.org:shop/ops.git\n");
  }

  // In these, OURS stands for the repository's own address.
  void write(const std::string& name, std::string text) const {
    for (auto at = text.find("OURS"); at != std::string::npos; at = text.find("OURS")) {
      text.replace(at, 4, "https://git.example.org/shop/ops");
    }
    folder.write(name, text);
  }
  static std::string application(const std::string& ns, const std::string& source) {
    return fmt::format(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {0}, namespace: "
        "argocd}}\nspec:\n  destination: {{namespace: {0}}}\n  {1}\n",
        ns, source);
  }
  void write_application(const std::string& ns, const std::string& source) const {
    write("argo/" + ns + ".yaml", application(ns, source));
  }
  // `ns` is also in each Application's name.
  void write_set(const std::string& generator, const std::string& ns, const std::string& source,
                 const std::string& more = "") const {
    write("argo/set.yaml", fmt::format(R"(apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: shop, namespace: argocd}}
spec:
  generators: [{0}]
  template:
    metadata: {{name: 'api-{1}'}}
    spec:
      destination: {{namespace: '{1}'}}
      {2}
  {3}
)",
                                       generator, ns, source, more));
  }

  Doc checked() const {
    const SnugResult result = snug("check -f . -o json");
    EXPECT_LT(result.status, 2) << result.errors;
    return result.json();
  }
  // "NAMESPACE/WORKLOAD MILLICORES" for each container's request.
  std::vector<std::string> seen() const {
    std::vector<std::string> all;
    for (const Doc result = checked(); const Doc& row : result["containers"]) {
      all.push_back(fmt::format("{}/{} {}", row["namespace"].text(), row["workload"].text(),
                                row.at_path("current.cpu_request_millicores").text()));
    }
    return all;
  }
  // "STATUS: REASON"
  std::string input(const std::string& name) const {
    for (const Doc result = checked(); const Doc& entry : result["inputs"]) {
      if (entry["name"].text() == name)
        return entry["status"].text() + ": " + entry["reason"].text();
    }
    return "absent";
  }
  // The files that a fix writes.
  std::vector<std::string> written(const std::string& flags) {
    const SnugResult result = snug("fix -f . --write -o json " + flags);
    EXPECT_EQ(result.status, 0) << result.errors;
    said = result.output;
    std::vector<std::string> paths;
    for (const Doc document = result.json(); const Doc& one : document["files"]) {
      paths.push_back(one["path"].text());
    }
    return paths;
  }
  std::vector<std::string> sized(const std::string& flags = "") {
    return written("--usage usage.csv " + flags);
  }
  std::vector<std::string> freed() { return written("--only cpu-limit-set"); }

  static auto cut(const std::string& ns) { return testing::MatchesRegex(ns + "/api 2[0-9][0-9]"); }
  static auto heavy(const std::string& ns) {
    return testing::MatchesRegex(ns + "/api (1[5-9][0-9][0-9]|2000)");
  }

  std::string said;
};

TEST_F(ArgoCd, ValuesLieInArgoCdsOrderAndTheEditGoesToTheTopmost) {
  write_chart();
  write("chart/values-prod.yaml", "resources: {requests: {cpu: 3}}\n");
  const std::string source =
      "source: {repoURL: OURS, path: chart, helm: {valueFiles: [values-prod.yaml]";
  write_application("a", source + "}}");
  write_application("b", source + ", values: 'resources: {requests: {cpu: 4}}'}}");
  write_application("c", source +
                             ", values: 'resources: {requests: {cpu: 4}}', valuesObject: "
                             "{resources: {requests: {cpu: 5}}}}}");
  write_application("d", source +
                             ", valuesObject: {resources: {requests: {cpu: 5}}}, parameters: "
                             "[{name: resources.requests.cpu, value: '6'}]}}");
  EXPECT_THAT(seen(), UnorderedElementsAre("a/api 3000", "b/api 4000", "c/api 5000", "d/api 6000"));

  write_usage({"d"});
  EXPECT_THAT(sized(), ElementsAre("argo/d.yaml"));
  EXPECT_THAT(seen(), UnorderedElementsAre("a/api 3000", "b/api 4000", "c/api 5000", cut("d")));
}

TEST_F(ArgoCd, EachEnvironmentIsSizedInItsOwnValuesFile) {
  write_chart();
  write("values/common.yaml", fmt::format("resources: {}\n", kLarge));
  for (const std::string ns : {"staging", "prod"}) {
    write("values/" + ns + ".yaml", "replicas: 2\n");
    write_application(ns,
                      "sources: [{repoURL: OURS, ref: values}, {repoURL: OURS, path: chart, helm: "
                      "{valueFiles: [$values/values/common.yaml, $values/values/" +
                          ns + ".yaml]}}]");
  }
  write_usage({"staging", "prod"}, "prod");
  EXPECT_THAT(sized("-n staging"), Not(testing::Contains("values/common.yaml")));
  EXPECT_THAT(seen(), UnorderedElementsAre(cut("staging"), "prod/api 2000"));
  sized();
  EXPECT_THAT(seen(), UnorderedElementsAre(cut("staging"), heavy("prod")));
}

TEST_F(ArgoCd, ValuesOfAChartThatIsNotAtHandStillLoseTheirLimit) {
  write("values/api.yaml",
        "resources:\n  requests: {cpu: 2}\n  limits:\n    cpu: 3\n    memory: 1Gi\n");
  write_application(
      "shop",
      "sources: [{repoURL: 'https://charts.invalid', chart: api, targetRevision: 1.0.0, helm: "
      "{valueFiles: [$values/values/api.yaml]}}, {repoURL: OURS, ref: values}]");
  EXPECT_THAT(input("shop"), HasSubstr("values-only: "));
  EXPECT_THAT(freed(), ElementsAre("values/api.yaml"));
  EXPECT_EQ(file("values/api.yaml"),
            "resources:\n  requests: {cpu: 2}\n  limits:\n    memory: 1Gi\n");
}

TEST_F(ArgoCd, ThePathsOfAnotherRepositoryAreNotOursEvenIfTheyExistHere) {
  write_chart();
  write("values.yaml", "resources: {requests: {cpu: 7}}\n");
  write("plain/api.yaml", api());
  write_application("ours", "source: {repoURL: OURS, path: plain}");
  write_application("a", "source: {repoURL: 'https://git.example.org/other/repo', path: plain}");
  write_application("b",
                    "sources: [{repoURL: 'https://git.example.org/other/repo', ref: values}, "
                    "{repoURL: OURS, path: chart, helm: {valueFiles: [$values/values.yaml]}}]");
  EXPECT_THAT(seen(), UnorderedElementsAre("ours/api 2000", "b/api 2000"));
  EXPECT_THAT(input("a"), HasSubstr("unread: "));
  write_usage({"b"});
  EXPECT_THAT(sized(), IsEmpty());
}

TEST_F(ArgoCd, ASourceFileOverridesTheApplicationAndOneForItsNameOverridesThat) {
  write_chart();
  const auto setting = [](const std::string& cpu) {
    return "helm:\n  parameters:\n  - {name: resources.requests.cpu, value: '" + cpu + "'}\n";
  };
  write("chart/.argocd-source.yaml", setting("3"));
  write("chart/.argocd-source-staging.yaml", setting("4"));
  for (const std::string ns : {"staging", "prod"}) {
    write_application(ns, "source: {repoURL: OURS, path: chart}");
  }
  EXPECT_THAT(seen(), UnorderedElementsAre("staging/api 4000", "prod/api 3000"));
  sized();
  EXPECT_THAT(seen(), UnorderedElementsAre(cut("staging"), "prod/api 3000"));
}

TEST_F(ArgoCd, ADirectoryTakesItsIncludesAndExcludes) {
  write("apps/api.yaml", api(kLarge));
  write("apps/deep/api.yaml", api("{requests: {cpu: 3}}"));
  write_application("flat", "source: {repoURL: OURS, path: apps}");
  write_application(
      "deep", "source: {repoURL: OURS, path: apps, directory: {recurse: true, exclude: api.yaml}}");
  write_application(
      "some",
      "source: {repoURL: OURS, path: apps, directory: {recurse: true, include: '{deep/*,none}'}}");
  EXPECT_THAT(seen(), UnorderedElementsAre("flat/api 2000", "deep/api 3000", "some/api 3000"));
}

TEST_F(ArgoCd, ADirectoryThatTwoEnvironmentsShareIsSizedForBothOrNeither) {
  write("apps/api.yaml", api());
  for (const std::string ns : {"staging", "prod"}) {
    write_application(ns, "source: {repoURL: OURS, path: apps}");
  }
  EXPECT_THAT(sized(), IsEmpty());
  write_usage({"staging", "prod"}, "prod");
  sized("-n staging");
  EXPECT_THAT(seen(), UnorderedElementsAre(heavy("staging"), heavy("prod")));
}

TEST_F(ArgoCd, AKustomizeSourceTakesTheApplicationsOwnSettings) {
  write("base/api.yaml", api(kLimited));
  write("base/kustomization.yaml", "resources: [api.yaml]\n");
  write("large/kustomization.yaml",
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{path: "
        "patch.yaml}]\n");
  write("large/patch.yaml", api("{requests: {cpu: 2500m}}"));
  write_application(
      "a", "source: {repoURL: OURS, path: base, kustomize: {namePrefix: eu-, namespace: edge}}");
  write_application("b",
                    "source: {repoURL: OURS, path: base, kustomize: {components: [../large]}}");
  write_application("c",
                    "source: {repoURL: OURS, path: base, kustomize: {patches: [{target: {kind: "
                    "Deployment}, patch: '- {op: replace, path: "
                    "/spec/template/spec/containers/0/resources/requests/cpu, value: 1}'}]}}");
  EXPECT_THAT(seen(), UnorderedElementsAre("edge/eu-api 2000", "b/api 2500", "c/api 1000"));
  EXPECT_THAT(freed(), ElementsAre("base/api.yaml"));
}

TEST_F(ArgoCd, AnAppOfAppsIsFollowedAndOneThatDeploysItselfEnds) {
  write_chart();
  write_application("root", "source: {repoURL: OURS, path: argo}");
  write_application("apps", "source: {repoURL: OURS, path: apps, helm: {valueFiles: [prod.yaml]}}");
  write("apps/Chart.yaml", "{apiVersion: v2, name: apps, version: 1.0.0}\n");
  write("apps/prod.yaml", fmt::format("api:\n  resources: {}\n", kLimited));
  write(
      "apps/templates/api.yaml",
      application(
          "staging",
          "source: {repoURL: OURS, path: chart, helm: {valuesObject: {{ toJson .Values.api }} }}"));
  EXPECT_THAT(seen(), ElementsAre("staging/api 2000"));
  EXPECT_THAT(sized(), ElementsAre("apps/prod.yaml"));
  EXPECT_THAT(seen(), ElementsAre(cut("staging")));
  EXPECT_THAT(file("apps/prod.yaml"), Not(HasSubstr("cpu: 3")));
}

TEST_F(ArgoCd, AValuesFileMayBeNamedByTheApplicationsOwnVariables) {
  write_chart();
  write("chart/prod.yaml", "resources: {requests: {cpu: 3}}\n");
  write_application(
      "prod", "source: {repoURL: OURS, path: chart, helm: {valueFiles: [$ARGOCD_APP_NAME.yaml]}}");
  EXPECT_THAT(seen(), ElementsAre("prod/api 3000"));
}

TEST_F(ArgoCd, ParametersStillCountWhereASourceFileReplacesTheValues) {
  write_chart();
  write("chart/.argocd-source.yaml", "helm: {values: 'resources: {requests: {cpu: 3}}'}\n");
  write_application("prod",
                    "source: {repoURL: OURS, path: chart, helm: {parameters: [{name: "
                    "resources.requests.cpu, value: '5'}]}}");
  EXPECT_THAT(seen(), ElementsAre("prod/api 5000"));
}

TEST_F(ArgoCd, APathThatThisRepositoryLacksIsNamed) {
  write_application("shop", "source: {repoURL: OURS, path: gone}");
  EXPECT_THAT(input("shop"), HasSubstr("unread: Its path 'gone' does not exist"));
}

TEST_F(ArgoCd, APluginIsNamedAndNotRun) {
  write("app/input.txt", "");
  write_application("shop", "source: {repoURL: OURS, path: app, plugin: {name: ours}}");
  EXPECT_THAT(input("shop"), testing::AllOf(HasSubstr("unread: "), HasSubstr("plugin")));
}

TEST_F(ArgoCd, ASetOfDirectoriesSizesEachOverlayByItsOwnHistory) {
  write("base/api.yaml", api());
  write("base/kustomization.yaml", "resources: [api.yaml]\n");
  for (const std::string ns : {"staging", "prod"}) {
    write("envs/" + ns + "/kustomization.yaml", "resources: [../../base]\n");
  }
  write_set("{git: {repoURL: OURS, directories: [{path: 'envs/*'}]}}",
            "{{ .path.basename | lower }}", "source: {repoURL: OURS, path: '{{.path.path}}'}",
            "goTemplate: true");
  EXPECT_EQ(input("api-prod"), "read: ");
  sized();
  EXPECT_THAT(seen(), UnorderedElementsAre(cut("staging"), "prod/api 2000"));
  EXPECT_EQ(file("base/api.yaml"), api());
}

TEST_F(ArgoCd, ANumberFromAGeneratorsFileIsEditedThere) {
  write_chart();
  for (const std::string ns : {"staging", "prod"}) {
    write("envs/" + ns + "/config.yaml", "cpu: 2000m\nmemory: 4Gi\n");
  }
  write_set("{git: {repoURL: OURS, files: [{path: 'envs/*/config.yaml'}]}}", "{{path.basename}}",
            R"(source:
        repoURL: OURS
        path: chart
        helm:
          values: |
            resources:
              requests:
                cpu: {{cpu}}
                memory: {{memory}})");
  EXPECT_THAT(sized(), ElementsAre("envs/staging/config.yaml"));
  EXPECT_THAT(seen(), UnorderedElementsAre(cut("staging"), "prod/api 2000"));
}

TEST_F(ArgoCd, ANumberInASetsTemplateIsNotCutForOneOfItsApplications) {
  write_chart();
  write_set("{list: {elements: [{env: staging}, {env: prod}]}}", "{{env}}",
            fmt::format(
                "source: {{repoURL: OURS, path: chart, helm: {{valuesObject: {{resources: {}}}}}}}",
                kLimited));
  sized();
  EXPECT_THAT(seen(), testing::Contains("prod/api 2000"));
  freed();
  EXPECT_THAT(file("argo/set.yaml"), Not(HasSubstr("cpu: 3")));
}

TEST_F(ArgoCd, WhatRunsOnEachClusterIsCheckedAndOneHistoryDoesNotCutIt) {
  write("apps/staging/api.yaml", api(kLimited));
  write_set(
      "{matrix: {generators: [{git: {repoURL: OURS, directories: [{path: 'apps/*'}]}}, {clusters: "
      "{}}]}}",
      "{{path.basename}}", "source: {repoURL: OURS, path: '{{path}}'}");
  EXPECT_THAT(input("shop"), HasSubstr("clusters generator"));
  EXPECT_THAT(sized(), ElementsAre("apps/staging/api.yaml"));
  EXPECT_EQ(file("apps/staging/api.yaml"), api());
  EXPECT_THAT(said, HasSubstr("ApplicationSet"));
}

TEST_F(ArgoCd, AClusterThatAMergeNamesCountsIfItHasAFolder) {
  write("apps/base/api.yaml", api());
  write("apps/eu/api.yaml", api("{requests: {cpu: 3}}"));
  write_set(
      "{merge: {mergeKeys: [name], generators: [{clusters: {values: {at: base}}}, {list: "
      "{elements: [{name: eu, values.at: eu}, {name: us, values.at: us}]}}]}}",
      "{{name}}", "source: {repoURL: OURS, path: 'apps/{{values.at}}'}");
  EXPECT_THAT(seen(), UnorderedElementsAre("any/api 2000", "eu/api 3000"));
  EXPECT_EQ(input("api-us"), "absent");
}

TEST_F(ArgoCd, AFolderThatPreviewsDeployTooIsNotCut) {
  write("apps/api.yaml", api());
  write_application("staging", "source: {repoURL: OURS, path: apps}");
  write_set("{pullRequest: {github: {}}}", "pr-{{number}}", "source: {repoURL: OURS, path: apps}");
  EXPECT_THAT(sized(), IsEmpty());
}

TEST_F(ArgoCd, WhatOnlyAClusterKnowsIsNoBrokenTemplate) {
  write_chart();
  write_set("{clusters: {}}", "staging", R"(source:
        repoURL: OURS
        path: chart
        helm:
          values: |
            region: {{metadata.annotations.region}}
            resources:
              limits:
                cpu: 3)");
  EXPECT_THAT(seen(), ElementsAre("staging/api 2000"));
  EXPECT_THAT(freed(), ElementsAre("argo/set.yaml"));
  EXPECT_THAT(file("argo/set.yaml"), HasSubstr("region: {{metadata.annotations.region}}"));
  EXPECT_THAT(file("argo/set.yaml"), Not(HasSubstr("cpu: 3")));
}

TEST_F(ArgoCd, EachValuesFileThatAClusterMayChooseIsChecked) {
  write_chart();
  write("chart/values-eu.yaml",
        "resources:\n  requests: {cpu: 1}\n  limits: {cpu: 3, memory: 4Gi}\n");
  write_set("{clusters: {}}", "staging",
            "source: {repoURL: OURS, path: chart, helm: {ignoreMissingValueFiles: true, "
            "valueFiles: ['values-{{name}}.yaml']}}");
  EXPECT_THAT(sized(), ElementsAre("chart/values-eu.yaml"));
  EXPECT_EQ(file("chart/values-eu.yaml"),
            "resources:\n  requests: {cpu: 1}\n  limits: {memory: 4Gi}\n");
}

TEST_F(ArgoCd, TheSavedApplicationsOfASetAreSizedInItsPlace) {
  write("apps/eu/api.yaml", api());
  write_set("{clusters: {}}", "staging", "source: {repoURL: OURS, path: 'apps/{{name}}'}");
  EXPECT_THAT(sized(), IsEmpty());
  write_application("staging", "source: {repoURL: OURS, path: apps/eu}");
  EXPECT_THAT(sized("--exclude argo/set.yaml"), ElementsAre("apps/eu/api.yaml")) << said;
}

TEST_F(ArgoCd, TheSameNamespaceOnTwoClustersIsNotCutByOneHistory) {
  write_chart();
  write("apps/api.yaml", api());
  for (const std::string source :
       {"path: apps", "path: chart", "path: chart, helm: {valueFiles: ['{{cluster}}.yaml']}"}) {
    write("chart/eu.yaml", "a: 1\n");
    write("chart/us.yaml", "a: 2\n");
    write("argo/set.yaml", R"(apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shop}
spec:
  generators: [{list: {elements: [{cluster: eu}, {cluster: us}]}}]
  template:
    metadata: {name: 'api-{{cluster}}'}
    spec:
      destination: {name: '{{cluster}}', namespace: staging}
      source: {repoURL: OURS, )" +
                               source + "}\n");
    EXPECT_THAT(sized(contains(source, "apps") ? "--exclude chart" : "--exclude apps"), IsEmpty())
        << source;
  }
}

TEST_F(ArgoCd, ASetThatArgoCdRefusesIsNamedWithItsFault) {
  write_set("{matrix: {generators: []}}", "shop", "source: {repoURL: OURS, path: apps}");
  write("api.yaml", api());
  EXPECT_THAT(input("shop"), HasSubstr("unread: Its matrix generator does not have exactly two"));
}

}  // namespace snug::testbed::argocd_test
