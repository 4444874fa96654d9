// What stays as it is because a chart, a variable or a file was not seen.

#include "repository_fixture.h"

namespace snug::testbed::unseen_parts_test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class UnseenParts : public RepositoryTest {
 protected:
  void write_release(const std::string& more = "", const std::string& resources = kLarge,
                     const std::string& chart = "chart: api, sourceRef: {kind: HelmRepository}") {
    folder.write("apps/api.yaml", fmt::format(R"(apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: api, namespace: staging}}
spec:
  chart: {{spec: {{{}}}}}
  values:
    resources: {}
    {}
)",
                                              chart, resources, more));
  }

  void write_scaled_chart(const std::string& condition) const {
    write_chart();
    folder.write("chart/templates/hpa.yaml",
                 "{{ if " + condition + " }}\n" + hpa() + "{{ end }}\n");
  }

  std::string said(const std::string& arguments = "-f .") const {
    const SnugResult result = fix(arguments);
    return result.output + result.errors;
  }
  static auto cuts_cpu() { return HasSubstr("cpu: 210m"); }
  static auto holds(const std::string& why) { return AllOf(Not(cuts_cpu()), HasSubstr(why)); }

  static constexpr const char* kOwnChart =
      "chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}";
};

TEST_F(UnseenParts, AnAutoscalerBesideAReleaseHoldsItsBlock) {
  write_release();
  EXPECT_THAT(said(), cuts_cpu());
  folder.write("scaling/hpa.yaml", hpa());
  EXPECT_THAT(said(), holds("HorizontalPodAutoscaler api scales it"));
  EXPECT_THAT(said("-f apps"), holds("HorizontalPodAutoscaler api scales it"));
  write_release("", "{requests: {cpu: 50m}, limits: {cpu: 1}}");
  EXPECT_THAT(said(), AllOf(Not(HasSubstr("cpu: 2")), HasSubstr("an autoscaler may follow")));
}

TEST_F(UnseenParts, AVpaHoldsABlock) {
  write_release();
  folder.write("apps/vpa.yaml", R"(apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: api, namespace: staging}
spec: {targetRef: {kind: Deployment, name: api}}
)");
  EXPECT_THAT(said(), holds("VerticalPodAutoscaler api scales it"));
}

TEST_F(UnseenParts, AnAutoscalerInValuesHoldsOnlyItsTarget) {
  write_release("extraObjects: [{spec: {scaleTargetRef: {name: api}}}]");
  EXPECT_THAT(said(), holds("hold an autoscaler for it"));
  write_release("extraObjects: [{spec: {scaleTargetRef: {name: other}}}]");
  EXPECT_THAT(said(), cuts_cpu());
}

TEST_F(UnseenParts, ValuesTurnOnAutoscalingInSeveralWays) {
  for (const char* values :
       {"maxReplicas: 9", "scaling: {enabled: true}", "autoscaling: {enabled: '${HPA}'}"}) {
    write_release(values);
    EXPECT_THAT(said(), holds("turn on autoscaling")) << values;
  }
  write_release("autoscaling: {enabled: false, maxReplicas: 9}");
  EXPECT_THAT(said(), cuts_cpu());
}

TEST_F(UnseenParts, ARequestRisesOnlyUnderAKnownLimit) {
  write_release("", "{requests: {cpu: 210m, memory: 64Mi}}");
  EXPECT_THAT(said(), AllOf(HasSubstr("a limit in the chart's defaults"),
                            Not(HasSubstr("memory: 320Mi")), Not(HasSubstr("has no limit"))));
  write_release("", "{requests: {cpu: 210m, memory: 64Mi}, limits: {memory: 1Gi}}");
  EXPECT_THAT(said(), HasSubstr("memory: 320Mi"));
}

TEST_F(UnseenParts, AHeapInTheValuesHoldsMemory) {
  for (const char* values : {"javaOpts: -Xms3g", "jvm: {heapSize: 3g}",
                             "extraEnv: [{name: JAVA_OPTS, value: -Xmx3g}]"}) {
    write_release(values);
    EXPECT_THAT(said(), AllOf(cuts_cpu(), Not(HasSubstr("memory: 320Mi")))) << values;
  }
  write_release("port: 8080");
  EXPECT_THAT(said(), HasSubstr("memory: 320Mi"));
}

TEST_F(UnseenParts, AVariableThatMayTurnOnAnAutoscalerHoldsTheCut) {
  write_scaled_chart(".Values.autoscaling.enabled");
  write_release("autoscaling:\n      enabled: ${HPA:=false}", kLarge, kOwnChart);
  folder.write("cluster/apps.yaml", R"(apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  path: ./apps
  sourceRef: {kind: GitRepository, name: flux-system}
  postBuild: {substituteFrom: [{kind: Secret, name: settings}]}
)");
  EXPECT_THAT(said(), holds("a variable in its values"));
}

TEST_F(UnseenParts, SoDoesOneOfHelmfile) {
  write_scaled_chart(".Values.autoscaling.enabled");
  folder.write("helmfile.yaml",
               "releases: [{name: api, namespace: staging, chart: ./chart, values: [v.gotmpl]}]\n");
  folder.write("v.gotmpl", "autoscaling:\n  enabled: {{ env \"HPA\" | default false }}\n");
  EXPECT_THAT(said(), holds("a variable in v.gotmpl"));
  folder.write("v.gotmpl", "autoscaling:\n  enabled: false\ntag: a{{ env \"TAG\" }}\n");
  EXPECT_THAT(said(), cuts_cpu());
}

TEST_F(UnseenParts, AChartIsOfferedTheAutoscalingApis) {
  write_scaled_chart(R"(.Capabilities.APIVersions.Has "autoscaling/v2/HorizontalPodAutoscaler")");
  write_release("", kLarge, kOwnChart);
  EXPECT_THAT(said(), HasSubstr("cpu: 400m"));
}

TEST_F(UnseenParts, AnUnreadManifestMayBeTheAutoscalerBesideIt) {
  folder.write("api.yaml", api(kLarge, ", namespace: staging"));
  folder.write("main.tf", R"(resource "kubectl_manifest" "more" {
  yaml_body = data.kubectl_path_documents.more.documents[0]
}
)");
  EXPECT_THAT(said(), cuts_cpu());
  folder.write("more/scale.tpl", hpa());
  EXPECT_THAT(said(), holds("could not be read"));
}

TEST_F(UnseenParts, AnAutoscalerIsFoundBesideTheNamedFolder) {
  folder.write("apps/api/api.yaml", api());
  folder.write("apps/api/kustomization.yaml", "resources: [api.yaml]\n");
  folder.write("infra/scaling/hpa.yaml", hpa());
  EXPECT_THAT(said("-f apps -n staging"), HasSubstr("cpu: 400m"));
}

TEST_F(UnseenParts, AChartThatOnlySharesItsNameIsNotTheReleases) {
  write_chart();
  write_release("", kLarge, "chart: api, version: 9.0.0, sourceRef: {kind: HelmRepository}");
  EXPECT_THAT(status_of("api"), StartsWith("values-only: Its chart is not at hand"));
  EXPECT_THAT(status_of("api", "-f apps -f chart"), HasSubstr("without version 9.0.0"));
  write_release("", kLarge, "chart: api, version: 1.0.0, sourceRef: {kind: HelmRepository}");
  EXPECT_THAT(sizes(), ElementsAre("staging 2000 0"));
}

TEST_F(UnseenParts, RecommendSaysHowToSizeAReleaseWithNoChart) {
  write_release();
  EXPECT_THAT(snug("recommend -f . --usage usage.csv").errors, HasSubstr("run 'snug fix'"));
}

}  // namespace snug::testbed::unseen_parts_test
