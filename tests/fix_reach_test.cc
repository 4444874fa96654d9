// Whose history it is, and which files an edit reaches.

#include <gmock/gmock.h>

#include <filesystem>

#include "base/json.h"
#include "kube/quantity.h"
#include "shop_fixture.h"

namespace snug::testbed::fix_reach_test {

using testing::HasSubstr;
using testing::Not;

class Reach : public ShopTest {
 protected:
  void expect_left(const std::string& arguments, const std::string& why) const {
    const SnugResult result = fix(arguments + " -o json");
    EXPECT_EQ(result.status, 0) << arguments << result.errors;
    EXPECT_EQ(result.json()["diff"].text(), "") << arguments;
    EXPECT_THAT(result.output, HasSubstr(why)) << arguments;
  }
  void expect_edited(const std::string& arguments, const std::string& name) const {
    const SnugResult result = fix(arguments);
    EXPECT_THAT(result.output, HasSubstr("+++ b/" + name)) << arguments << result.errors;
  }
  void write_overlays() const {
    folder.write("base/api.yaml", api());
    folder.write("base/kustomization.yaml", "resources: [api.yaml]\n");
    folder.write("staging/kustomization.yaml", "{namespace: staging, resources: [../base]}\n");
    folder.write("prod/kustomization.yaml", "{namespace: prod, resources: [../base]}\n");
  }
  static std::string application(const std::string& ns, const std::string& source) {
    return fmt::format(
        "---\n{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: "
        "{{name: {0}}}, spec: {{destination: {{namespace: {0}}}, source: {1}}}}}\n",
        ns, source);
  }
  Doc suggested(const std::string& arguments) const {
    return row(snug("recommend -o json " + arguments).json(), "api/app")["suggested"];
  }
};

TEST_F(Reach, NothingIsWrittenOnAGuessedNamespace) {
  folder.write("api.yaml", api("{requests: {cpu: 2, memory: 4Gi}, limits: {cpu: 4}}"));
  expect_left("api.yaml", "add -n staging");
  EXPECT_THAT(snug("recommend -f api.yaml --usage usage.csv").errors, HasSubstr("add -n staging"));
  expect_edited("api.yaml -n staging", "api.yaml");

  write_usage({"default", "staging"});
  expect_left("api.yaml", "runs in default, staging");
  expect_left("api.yaml -n default,staging", "runs in default, staging");
  expect_edited("api.yaml -n default", "api.yaml");
  folder.write("api.yaml", api(kLarge, ", namespace: default"));
  expect_edited("api.yaml", "api.yaml");

  write_usage({"default"});
  folder.write("api.yaml", api());
  expect_edited("api.yaml", "api.yaml");
}

TEST_F(Reach, ABaseTakesNoHistoryHoweverItIsNamed) {
  SKIP_WITHOUT("kustomize");
  write_overlays();
  for (const std::string named : {"base/api.yaml", "base", "base/kustomization.yaml"}) {
    expect_left(named + " -n staging", "instead: -f staging.");
  }
  for (const std::string named : {"staging", ". -n staging"}) {
    const std::string diff = fix(named).output;
    EXPECT_THAT(diff, HasSubstr("+++ b/staging/snug-deployment-api.yaml")) << named;
    EXPECT_THAT(diff, Not(HasSubstr("b/base/"))) << named;
  }
}

TEST_F(Reach, ABaseStillLosesItsCpuLimit) {
  SKIP_WITHOUT("kustomize");
  write_overlays();
  folder.write("base/api.yaml", api("{requests: {cpu: 2, memory: 4Gi}, limits: {cpu: 4}}"));
  EXPECT_THAT(fix("base/api.yaml -n staging --write").errors, HasSubstr("staging"));
  EXPECT_EQ(file("base/api.yaml"), api());
}

TEST_F(Reach, AnOverlayIsEditedUnlessAnotherEnvironmentBuildsOnIt) {
  SKIP_WITHOUT("kustomize");
  write_overlays();
  folder.write("clusters/one/kustomization.yaml", "resources: [../../staging]\n");
  expect_edited("staging", "staging/");
  folder.write("prod/kustomization.yaml", "{namespace: prod, resources: [../staging]}\n");
  expect_left("staging", "would reach clusters/one, prod");
}

TEST_F(Reach, AComponentsFileIsSharedByItsOverlays) {
  folder.write("parts/api/api.yaml", api());
  folder.write("parts/api/kustomization.yaml", "{kind: Component, resources: [api.yaml]}\n");
  for (const std::string name : {"eu", "us"}) {
    folder.write(name + "/kustomization.yaml", "components: [../parts/api]\n");
  }
  expect_left("parts -n staging", "would reach eu, us");
}

TEST_F(Reach, AFolderThatIsDeployedTwiceOrLinkedToIsShared) {
  folder.write("k8s/api.yaml", api());
  folder.write("apps.yaml", application("staging", "{path: k8s}"));
  expect_edited("k8s -n staging", "k8s/api.yaml");
  folder.write("more.yaml", application("prod", "{path: k8s, directory: {recurse: true}}"));
  expect_left("k8s -n staging", "the Application prod (more.yaml)");

  folder.write("more.yaml", "");
  std::filesystem::create_symlink("k8s/api.yaml", folder.path("prod.yaml"));
  expect_left("k8s -n staging", "prod.yaml, a link to it");
}

TEST_F(Reach, AChartsDefaultsTakeNoHistoryIfAnythingRestsOnThem) {
  SKIP_WITHOUT("helm");
  write_chart();
  folder.write("chart/ci/small-values.yaml", "replicas: 1\n");
  folder.write("mkdocs.yml", "site_name: Shop\n");
  expect_edited("chart -n staging", "chart/values.yaml");

  const std::pair<const char*, std::string> others[] = {
      {"chart/values-prod.yaml", "replicas: 9\n"},
      {"chart/values-eu.json", R"({"replicas": 9})"},
      {"chart/values/eu.yaml", "replicas: 9\n"},
      {"envs/prod/api.yaml", "replicas: 9\n"},
      {"helmfile.yaml", "releases: [{name: api, chart: ./chart}]\n"},
      {"apps/prod.yaml", application("prod", "{path: chart}")}};
  for (const auto& [name, text] : others) {
    folder.write(name, text);
    expect_left("chart -n staging", "--values chart/values-staging.yaml");
    std::filesystem::remove(folder.path(name));
  }
  folder.write("chart/values-prod.yaml", "replicas: 9\n");
  expect_left("chart -n staging --values chart/values.yaml", "would reach chart/values-prod.yaml");
  expect_edited("chart -n staging --values chart/values-staging.yaml", "chart/values-staging.yaml");
}

TEST_F(Reach, OnlyThatEnvironmentsValuesFileTakesItsHistory) {
  SKIP_WITHOUT("helm");
  write_chart();
  for (const std::string name : {"common", "sizes", "staging", "prod"}) {
    folder.write("values/" + name + ".yaml", "replicas: 2\n");
  }
  const std::string source = "{path: chart, helm: {valueFiles: [../values/sizes.yaml]}}";
  folder.write("apps.yaml", application("eu", source) + application("us", source));
  const std::string start = "chart -n staging --values values/";
  expect_left(start + "common.yaml", "last: --values values/staging.yaml");
  expect_left(start + "sizes.yaml", "the Application eu, the Application us");
  expect_left(start + "prod.yaml", "values/prod.yaml is for another environment");
  expect_edited(start + "common.yaml --values values/staging.yaml", "values/staging.yaml");
}

TEST_F(Reach, AChartMayTakeItsNamespaceFromItsValues) {
  SKIP_WITHOUT("helm");
  write_chart();
  folder.write("chart/templates/api.yaml",
               api("{{ toJson .Values.resources }}", ", namespace: '{{ .Values.space }}'"));
  folder.write("chart/staging.yaml", "space: staging\n");
  folder.write("app.yaml",
               application("default", "{path: chart, helm: {valueFiles: [staging.yaml]}}"));
  expect_edited("chart --values chart/staging.yaml", "chart/staging.yaml");
  expect_edited("chart --values chart/staging.yaml -n staging", "chart/staging.yaml");
}

TEST_F(Reach, ASourceWithNoNamespaceIsSizedOnlyWhereItUsesMost) {
  SKIP_WITHOUT("helm");
  write_usage({"staging", "prod"}, "prod");
  write_chart();
  folder.write("k8s/api.yaml", api());
  folder.write("staging/api.yaml", api());
  expect_left("k8s -n staging", "api uses more in prod than in staging");
  expect_left("chart -n staging", "add --values values-staging.yaml");
  expect_edited("k8s -n prod", "k8s/api.yaml");
  expect_edited("staging -n staging", "staging/api.yaml");
  expect_edited("chart -n staging --values own.yaml", "own.yaml");
  folder.write("k8s/api.yaml", api(kLarge, ", namespace: staging"));
  expect_edited("k8s", "k8s/api.yaml");
}

TEST_F(Reach, AFolderThatIsNamedForProductionTakesNoHistoryOfStaging) {
  folder.write("prod/api.yaml", api());
  folder.write("non-prod/api.yaml", api());
  expect_left("prod -n staging", "prod/api.yaml is for another environment");
  expect_edited("non-prod -n staging", "non-prod/api.yaml");
  folder.write("prod/api.yaml", api(kLarge, ", namespace: staging"));
  expect_edited("prod", "prod/api.yaml");
}

TEST_F(Reach, AReleaseWhoseAutoscalerWasNotRenderedIsRaisedAndNotCut) {
  const auto release = [](const char* cpu) {
    return fmt::format(
        "{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: api, "
        "namespace: staging}}, spec: {{chart: {{spec: {{chart: api}}}}, values: {{autoscaling: "
        "{{enabled: true}}, resources: {{requests: {{cpu: {}, memory: 4Gi}}, "
        "limits: {{cpu: 2}}}}}}}}}}\n",
        cpu);
  };
  folder.write("api.yaml", release("2"));
  expect_left("api.yaml", "its values turn on autoscaling");
  folder.write("api.yaml", release("10m"));
  fix("api.yaml --write");
  EXPECT_THAT(file("api.yaml"), testing::ContainsRegex("cpu: 2..m, memory: 4Gi"));
}

TEST_F(Reach, WhatIsNotRolledOutCarriesNoCutInAnyCommand) {
  const std::string ns = ", namespace: staging";
  folder.write("live/api.yaml", api(kLarge, ns));
  ASSERT_EQ(snug("snapshot -f live --usage usage.csv --out live.snug").status, 0);
  const auto expect_cuts = [&](const std::string& source, bool of_cpu, bool of_memory) {
    folder.write("k8s/api.yaml", source);
    const Doc advised = suggested("-f k8s --snapshot live.snug");
    EXPECT_EQ(number_at(advised, "cpu_request_millicores") < 2000, of_cpu) << source;
    EXPECT_EQ(number_at(advised, "memory_request_bytes") < 4.0 * kGi, of_memory) << source;
    snug("fix k8s --snapshot live.snug --write");
    const Doc written = row(snug("recommend -f k8s -o json").json(), "api/app")["current"];
    for (const char* key : {"cpu_request_millicores", "memory_request_bytes"}) {
      EXPECT_EQ(written[key].text(), advised[key].text()) << source;
    }
  };
  expect_cuts(api(kLarge, ns), true, true);
  expect_cuts(api(kLarge, ns, "shop/api:2"), false, false);
  expect_cuts(api("{requests: {cpu: 2, memory: 8Gi}}", ns), true, false);
  EXPECT_THAT(file("k8s/api.yaml"), HasSubstr("8Gi"));
  for (const char* image : {"registry:5000/api", "shop/api:${TAG}", "shop/api:IMAGE_TAG"}) {
    expect_cuts(api(kLarge, ns, image), true, true);
  }
  expect_cuts(api(kLarge, ns + ", annotations: {snug/image-set-by-ci: 'true'}", "shop/api:latest"),
              true, true);
}

TEST_F(Reach, AnAutoscalerBesideTheFileCountsAndIsNotEdited) {
  folder.write("k8s/api.yaml", api());
  folder.write("k8s/rest.yaml",
               hpa() +
                   "---\n{apiVersion: v1, kind: Pod, metadata: {name: other}, spec: "
                   "{containers: [{name: a}]}}\n");
  folder.write("k8s/broken.yaml", "kind: ConfigMap\ndata: a: b\n");
  const std::string arguments = " -f k8s/api.yaml -n staging --usage usage.csv -o json";
  const SnugResult advice = snug("recommend" + arguments);
  EXPECT_EQ(advice.status, 0) << advice.errors;
  EXPECT_THAT(row_names(advice.json()), testing::ElementsAre("api/app"));
  EXPECT_TRUE(row(advice.json(), "api/app")["hpa"].is_map());

  const std::string before = file("k8s/rest.yaml");
  EXPECT_EQ(snug("fix --write" + arguments).status, 0);
  EXPECT_EQ(file("k8s/rest.yaml"), before);
  const Doc written = row(snug("recommend" + arguments).json(), "api/app")["current"];
  EXPECT_GE(number_at(written, "cpu_request_millicores") * 0.5, 200);
  EXPECT_LT(number_at(written, "memory_request_bytes"), kGi);
}

TEST_F(Reach, AnAutoscalerOfTheKustomizationCountsWithItsPatches) {
  SKIP_WITHOUT("kustomize");
  folder.write("k8s/apps/api.yaml", api());
  folder.write("k8s/scaling/hpa.yaml", hpa(50));
  folder.write("k8s/scaling/early.yaml", hpa(17));
  folder.write("k8s/kustomization.yaml",
               "resources: [apps/api.yaml, scaling/hpa.yaml]\n"
               "patches: [{path: scaling/early.yaml, target: {kind: HorizontalPodAutoscaler}}]\n");
  const Doc advice =
      snug("recommend -f k8s/apps/api.yaml -n staging --usage usage.csv -o json").json();
  EXPECT_THAT(to_json(row(advice, "api/app")["hpa"]), HasSubstr(": 17"));
}

TEST_F(Reach, AnAutoscalerInAFolderNearbyCountsUnlessItIsAnothers) {
  const auto is_scaled = [&](const std::string& path) {
    const Doc advice = snug("recommend -n staging --usage usage.csv -o json -f " + path).json();
    return row(advice, "api/app")["hpa"].is_map();
  };
  folder.write("k8s/deployments/api.yaml", api());
  folder.write("k8s/autoscalers/api.yaml", hpa());
  EXPECT_TRUE(is_scaled("k8s/deployments"));
  EXPECT_TRUE(is_scaled("k8s/deployments/api.yaml"));

  folder.write("envs/eu/api.yaml", api());
  folder.write("envs/us/api.yaml", api());
  folder.write("envs/us/hpa.yaml", hpa());
  EXPECT_FALSE(is_scaled("envs/eu"));
  EXPECT_TRUE(is_scaled("envs/us/api.yaml"));
}

TEST_F(Reach, AnAutoscalerThatAPipelineFillsInCounts) {
  folder.write("api.yaml", api());
  folder.write("hpa.yaml.tmpl", R"(apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: api, namespace: $NAMESPACE}
spec: {scaleTargetRef: {kind: Deployment, name: api}, targetCPUUtilizationPercentage: $TARGET}
)");
  const Doc advised = suggested("-f api.yaml -n staging --usage usage.csv");
  EXPECT_EQ(number_at(advised, "cpu_request_millicores"), 2000);
  EXPECT_LT(number_at(advised, "memory_request_bytes"), kGi);
}

TEST_F(Reach, AnAutoscalerThatDoesNotParseHoldsTheCut) {
  folder.write("api.yaml", api());
  folder.write("hpa.yaml", hpa() + "{{ end }}\n");
  expect_left("api.yaml -n staging", "hpa.yaml seems to hold its autoscaler");
}

TEST_F(Reach, ASnapshotsOwnFilesAreNeverEdited) {
  SKIP_WITHOUT("helm");
  write_chart("old/chart");
  folder.write("old/hpa.yaml", hpa(10));
  ASSERT_EQ(snug("snapshot -f old -n staging --usage usage.csv --out old.snug").status, 0);
  EXPECT_THAT(snug("fix --snapshot old.snug").output,
              testing::AllOf(HasSubstr("b/snug-patches/"), Not(HasSubstr("b/old/"))));
  folder.write("new/api.yaml", api());
  EXPECT_THAT(snug("fix new -n staging --snapshot old.snug").output,
              testing::AllOf(HasSubstr("b/new/api.yaml"), Not(HasSubstr("b/old/"))));
}

}  // namespace snug::testbed::fix_reach_test
