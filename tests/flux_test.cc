// A Flux repository, from its root.

#include "repository_fixture.h"

namespace snug::testbed::flux_test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAre;

std::string flux(const std::string& name, const std::string& path, const std::string& more = "") {
  return fmt::format(R"(---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: {}, namespace: flux-system}}
spec:
  path: {}
  sourceRef: {{kind: GitRepository, name: flux-system}}
{})",
                     name, path, more);
}

std::string in(const std::string& ns) {
  return flux(ns, "./api", "  targetNamespace: " + ns + "\n");
}

std::string release(const std::string& chart_more, const std::string& more,
                    const std::string& ns = "staging") {
  return fmt::format(R"(---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: api, namespace: {}}}
spec:
  chart:
    spec: {{chart: ./chart, sourceRef: {{kind: GitRepository, name: flux-system}}{}}}
{})",
                     ns, chart_more, more);
}

class Flux : public RepositoryTest {
 protected:
  void write_api(const std::string& resources = kLarge) const {
    folder.write("api/api.yaml", api(resources));
    folder.write("api/kustomization.yaml", "resources: [api.yaml]\n");
  }
};

TEST_F(Flux, AWorkloadIsReadOnceAndSizedInItsTargetNamespace) {
  write_api();
  write_usage({"staging", "default"}, "default");
  folder.write("cluster/api.yaml", in("staging"));
  EXPECT_THAT(sizes(), ElementsAre("staging 2000 0"));
  EXPECT_THAT(sized(), ElementsAre("api/api.yaml"));
  EXPECT_THAT(sizes(), ElementsAre("staging 210 0"));
  EXPECT_THAT(sized(), IsEmpty());
}

TEST_F(Flux, AFolderWithNoKustomizationIsEditedInItsFile) {
  folder.write("api/deep/api.yaml", api(kLarge, ", namespace: elsewhere"));
  folder.write("cluster/api.yaml", in("staging"));
  EXPECT_THAT(sized(), ElementsAre("api/deep/api.yaml"));
  EXPECT_THAT(sizes(), ElementsAre("staging 210 0"));
}

TEST_F(Flux, AFileThatTwoNamespacesShareIsSizedForBothOrLeft) {
  write_api();
  write_usage({"staging", "prod"}, "prod");
  folder.write("cluster/api.yaml", in("staging") + in("prod"));
  EXPECT_THAT(sized("-f . -n staging"), IsEmpty());
  EXPECT_THAT(snug("recommend -f . --usage usage.csv -o json").output,
              HasSubstr("An edit of api would reach"));
  EXPECT_THAT(sized(), ElementsAre("api/api.yaml"));
  EXPECT_THAT(sizes(), UnorderedElementsAre("staging 1500 0", "prod 1500 0"));
}

TEST_F(Flux, ANamespaceWithNoHistoryKeepsTheSharedFileAsItIs) {
  write_api();
  folder.write("cluster/api.yaml", in("staging") + in("prod"));
  EXPECT_THAT(sized(), IsEmpty());
}

TEST_F(Flux, AClusterThatWasNotReadKeepsTheSharedFileAsItIs) {
  write_api();
  folder.write("one/api.yaml", in("staging"));
  folder.write("other/api.yaml", in("prod"));
  EXPECT_THAT(sized("-f one -f api"), IsEmpty());
  EXPECT_THAT(sized("-f . --exclude other"), IsEmpty());
}

TEST_F(Flux, APathThatIsNotNamedIsReadAndNotEdited) {
  write_api();
  folder.write("cluster/api.yaml", in("staging"));
  EXPECT_THAT(sizes("-f cluster"), ElementsAre("staging 2000 0"));
  const SnugResult result = fix("-f cluster");
  EXPECT_EQ(result.output, "");
  EXPECT_THAT(result.errors, HasSubstr("-f does not name"));
}

TEST_F(Flux, TheKustomizationThatDeploysItselfIsFollowedOnce) {
  write_api();
  folder.write("cluster/flux-system/sync.yaml", flux("flux-system", "./cluster"));
  folder.write("cluster/flux-system/kustomization.yaml", "resources: [sync.yaml]\n");
  folder.write("cluster/api.yaml", in("staging"));
  EXPECT_THAT(sizes(), ElementsAre("staging 2000 0"));
  EXPECT_EQ(checked()["inputs"].children().size(), 2);
  EXPECT_THAT(sized(), ElementsAre("api/api.yaml"));
}

TEST_F(Flux, AComponentsAutoscalerBoundsTheCut) {
  write_api();
  folder.write("hpa/hpa.yaml", hpa());
  folder.write(
      "hpa/kustomization.yaml",
      "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [hpa.yaml]}\n");
  folder.write("cluster/api.yaml", in("staging") + "  components: [../hpa]\n");
  EXPECT_THAT(sized("-f api -n staging"), IsEmpty());
  sized();
  EXPECT_THAT(sizes(), ElementsAre("staging 400 0"));
}

TEST_F(Flux, AVariableIsEditedWhereItIsSet) {
  write_api(
      "\n          requests:\n            cpu: ${CPU:=1}\n            memory: ${MEMORY:=4Gi}");
  folder.write("cluster/api.yaml",
               in("staging") + "  postBuild:\n    substitute:\n      CPU: \"2\"\n");
  EXPECT_THAT(sizes(), ElementsAre("staging 2000 0"));
  sized();
  EXPECT_THAT(file("cluster/api.yaml"), HasSubstr("CPU: \"210m\""));
  EXPECT_THAT(file("api/api.yaml"), AllOf(HasSubstr("${CPU:=1}"), HasSubstr("${MEMORY:=3")));
}

TEST_F(Flux, AVariableComesFromAConfigMapAndNeverFromASecret) {
  write_api("\n          requests:\n            cpu: ${CPU}\n            memory: 4Gi");
  const auto from = [&](const std::string& kind) {
    folder.write("cluster/api.yaml", in("staging") + "  postBuild: {substituteFrom: [{kind: " +
                                         kind + ", name: sizes}]}\n");
    folder.write("cluster/sizes.yaml",
                 "{apiVersion: v1, kind: " + kind +
                     ", metadata: {name: sizes, namespace: flux-system}, data: {CPU: 700m}}\n");
  };
  from("ConfigMap");
  EXPECT_THAT(sizes(), ElementsAre("staging 700 0"));
  from("Secret");
  EXPECT_THAT(sizes(), IsEmpty());
  EXPECT_THAT(status_of("staging"), StartsWith("unread: The resources of api are variables"));
}

TEST_F(Flux, ANumberThatItsOwnPatchSetsIsEditedInThatPatch) {
  write_api();
  folder.write("cluster/api.yaml", in("staging") + R"(  patches:
  - target: {kind: Deployment}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 5}
)");
  EXPECT_THAT(sizes(), ElementsAre("staging 5000 0"));
  sized();
  EXPECT_THAT(sizes(), ElementsAre("staging 210 0"));
  EXPECT_THAT(file("api/api.yaml"), HasSubstr("cpu: 2,"));
}

TEST_F(Flux, AnotherRepositorysPathIsNamedAndNotGuessed) {
  write_api();
  folder.write(".git/config", "[remote \"origin\"]\n\turl = https://git.example.org/ops.git\n");
  folder.write("cluster/api.yaml", R"(apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: theirs, namespace: flux-system}
spec: {path: ./api, targetNamespace: staging, sourceRef: {kind: GitRepository, name: theirs}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: theirs, namespace: flux-system}
spec: {url: "https://git.example.org/theirs.git"}
)");
  EXPECT_THAT(status_of("theirs"), StartsWith("unread: The path './api'"));
  EXPECT_THAT(sizes(), ElementsAre("default 2000 0"));
}

TEST_F(Flux, APathOfAGeneratedArtifactLeadsToTheFolderThatIsCopied) {
  write_api();
  folder.write("cluster/api.yaml", R"(apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: api, namespace: flux-system}
spec: {path: ./shop, targetNamespace: staging, sourceRef: {kind: ExternalArtifact, name: apps}}
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: split, namespace: flux-system}
spec:
  sources: [{alias: all, kind: GitRepository, name: flux-system}]
  artifacts: [{name: apps, copy: [{from: "@all/api/**", to: "@artifact/shop/"}]}]
)");
  EXPECT_THAT(sizes(), ElementsAre("staging 2000 0"));
}

TEST_F(Flux, ValuesFilesReplaceTheDefaultsAndGetTheEdit) {
  write_chart();
  folder.write("chart/values.yaml", fmt::format("resources: {}\n", kLimited));
  folder.write("chart/staging.yaml", fmt::format("resources: {}\n", kLarge));
  folder.write("api.yaml", release(", valuesFiles: [chart/staging.yaml]", ""));
  EXPECT_THAT(sizes(), ElementsAre("staging 2000 0"));
  EXPECT_THAT(sized(), ElementsAre("chart/staging.yaml"));
}

TEST_F(Flux, TheFileBehindAGeneratedConfigMapGetsTheEdit) {
  write_chart();
  folder.write("api/release.yaml", release("", "  valuesFrom: [{kind: ConfigMap, name: api}]\n"));
  folder.write("api/values.yaml", "resources: {requests: {cpu: 3, memory: 5Gi}}\n");
  folder.write("api/kustomization.yaml", R"(namespace: staging
resources: [release.yaml]
configMapGenerator: [{name: api, files: [values.yaml], options: {disableNameSuffixHash: true}}]
)");
  folder.write("cluster/api.yaml", flux("api", "./api"));
  EXPECT_THAT(sizes(), ElementsAre("staging 3000 0"));
  EXPECT_THAT(sized(), ElementsAre("api/values.yaml"));
  EXPECT_THAT(sizes(), ElementsAre("staging 210 0"));
}

TEST_F(Flux, AConfigMapOfValuesGetsTheEdit) {
  write_chart();
  const std::string own = release("", "  valuesFrom: [{kind: ConfigMap, name: sizes}]\n");
  folder.write("api.yaml", own + R"(---
apiVersion: v1
kind: ConfigMap
metadata: {name: sizes, namespace: staging}
data:
  values.yaml: |
    resources: {requests: {cpu: 3, memory: 5Gi}}
)");
  sized();
  EXPECT_THAT(file("api.yaml"), AllOf(StartsWith(own + "---"), HasSubstr("cpu: 210m")));
}

TEST_F(Flux, OneReleasesHistoryLeavesItsChartAlone) {
  write_chart();
  folder.write("api.yaml", release("", "") + release("", "", "prod"));
  EXPECT_THAT(sized(), ElementsAre("api.yaml"));
  EXPECT_THAT(sizes(), UnorderedElementsAre("staging 210 0", "prod 2000 0"));
}

TEST_F(Flux, ALimitThatEveryReleaseLosesGoesFromAChartThatIsDeployedAtOnce) {
  const auto write = [&](const std::string& strategy) {
    write_chart();
    folder.write("chart/values.yaml", fmt::format("resources: {}\n", kLimited));
    folder.write("api.yaml",
                 release(strategy, "") +
                     release(strategy, "  values: {resources: {limits: {cpu: 9}}}\n", "prod"));
  };
  write(", reconcileStrategy: Revision");
  EXPECT_THAT(unlimited(), UnorderedElementsAre("api.yaml", "chart/values.yaml"));
  EXPECT_THAT(file("api.yaml"), Not(HasSubstr("null")));
  EXPECT_THAT(sizes(), UnorderedElementsAre("staging 2000 0", "prod 2000 0"));
  // Flux would go on with the old chart, whose limit would take the place of prod's.
  write("");
  EXPECT_THAT(unlimited(), ElementsAre("api.yaml"));
  EXPECT_THAT(sizes(), UnorderedElementsAre("staging 2000 0", "prod 2000 0"));
}

TEST_F(Flux, AnOverrideStaysWhileTheOldChartsValuesFileHasALowerLimit) {
  write_chart();
  folder.write("chart/staging.yaml", fmt::format("resources: {}\n", kLimited));
  folder.write("api.yaml", release(", valuesFiles: [chart/staging.yaml]",
                                   "  values: {resources: {limits: {cpu: 9}}}\n"));
  EXPECT_THAT(unlimited(), IsEmpty());
  EXPECT_THAT(sizes(), ElementsAre("staging 2000 9000"));
}

TEST_F(Flux, AReleaseWithNoChartIsNamedAndItsValuesAreMended) {
  folder.write("api/release.yaml", fmt::format(R"(apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: api}}
spec:
  chartRef: {{kind: OCIRepository, name: api}}
  values: {{resources: {}}}
)",
                                               kLimited));
  folder.write("cluster/api.yaml", in("staging"));
  EXPECT_THAT(status_of("api"), StartsWith("values-only"));
  EXPECT_EQ(snug("check -f .").status, 0);
  EXPECT_THAT(unlimited(), ElementsAre("api/release.yaml"));
  EXPECT_THAT(file("api/release.yaml"), Not(HasSubstr("cpu: 3")));
}

}  // namespace snug::testbed::flux_test
