// What lies around a source: the other environments that it serves, and the objects that bind it.

#include <gmock/gmock.h>

#include <string>

#include "base/json.h"
#include "kube/quantity.h"
#include "shop_fixture.h"

namespace snug::testbed::fix_environments_test {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kLimited = "{requests: {cpu: 2, memory: 4Gi}, limits: {cpu: 4}}";
constexpr const char* kInStaging = ", namespace: staging";
constexpr const char* kReader =
    "[{name: GOMAXPROCS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]";

std::string object(const std::string& kind, const std::string& body, const std::string& metadata) {
  return fmt::format("---\n{{apiVersion: v1, kind: {}, metadata: {{name: own{}}}, {}}}\n", kind,
                     metadata, body);
}

std::string quota(const std::string& metadata = "") {
  return object("ResourceQuota", "spec: {hard: {limits.cpu: 40}}", metadata);
}

std::string limit_range(const std::string& metadata = "") {
  return object("LimitRange", "spec: {limits: [{type: Container, default: {cpu: 3}}]}", metadata);
}

class Environments : public ShopTest {
 protected:
  // With no history, so that only the limit is at stake.
  void expect_limit_stays(const std::string& arguments, const std::string& why) const {
    const SnugResult result = snug("fix " + arguments);
    EXPECT_EQ(result.status, 0) << result.errors;
    EXPECT_EQ(result.output, "") << why;
    EXPECT_THAT(snug("fix -o json " + arguments).output, HasSubstr(why));
  }
  void expect_limit_goes(const std::string& arguments) const {
    const SnugResult result = snug("fix " + arguments);
    EXPECT_THAT(result.output, HasSubstr("+++ b/")) << arguments << result.errors;
  }
  Doc advice(const std::string& arguments) const {
    return row(snug("recommend -o json " + arguments).json(), "api/app");
  }
  void write_base() const {
    folder.write("base/api.yaml", api(kLimited));
    folder.write("base/kustomization.yaml", "resources: [api.yaml]\n");
    folder.write("staging/kustomization.yaml", "{namespace: staging, resources: [../base]}\n");
    write_prod("");
  }
  void write_prod(const std::string& more, const std::string& objects = "") const {
    folder.write("prod/more.yaml", objects);
    folder.write("prod/kustomization.yaml",
                 "namespace: prod\nnamePrefix: prod-\nresources: [../base, more.yaml]\n" + more);
  }
  static std::string patch(const std::string& op, const std::string& path,
                           const std::string& value) {
    return fmt::format(
        "patches:\n- target: {{kind: Deployment}}\n  patch: |\n"
        "    - {{op: {}, path: /spec/template/spec/containers/0/{}, value: {}}}\n",
        op, path, value);
  }
};

TEST_F(Environments, ABaseKeepsTheCpuLimitThatAnOverlayNeeds) {
  SKIP_WITHOUT("kustomize");
  write_base();
  for (const std::string base : {"base -n staging", "base/api.yaml"}) {
    write_prod("");
    expect_limit_goes(base);
    write_prod("", quota());
    expect_limit_stays(base, "reach prod, and do harm there. ResourceQuota");
  }
  expect_limit_goes("staging");
  write_prod("", limit_range());
  expect_limit_stays("base", "LimitRange");
  write_prod(patch("add", "env", kReader));
  expect_limit_stays("base", "GOMAXPROCS comes from the CPU limit");
  write_prod(patch("add", "resources",
                   "{requests: {cpu: 4, memory: 4Gi}, limits: {cpu: 4, memory: 4Gi}}"));
  expect_limit_stays("base", "cores to itself");
  write_prod(patch("replace", "resources/limits/cpu", "8"));
  expect_limit_stays("base", "may need the CPU limit to exist");
  write_prod("components: [absent]\n");
  expect_limit_stays("base", "does not build or render here");
  write_prod("");
  folder.write(".snug.yaml", "{version: 1, platform: {namespaces: {prod: fargate}}}\n");
  expect_limit_stays("base", "On Fargate");
}

TEST_F(Environments, AnOverlayWithALimitOfItsOwnIsNotReached) {
  SKIP_WITHOUT("kustomize");
  write_base();
  write_prod(patch("add", "resources", "{requests: {cpu: 2}, limits: {cpu: 8}}"), quota());
  expect_limit_goes("base");
}

TEST_F(Environments, ARequestIsNotWrittenOutAboveAnotherEnvironmentsLimit) {
  SKIP_WITHOUT("kustomize");
  write_base();
  folder.write("base/api.yaml", api("{limits: {cpu: 4}}"));
  folder.write("prod/small.yaml", api("{limits: {cpu: 500m}}"));
  write_prod("patches: [{path: small.yaml}]\n");
  expect_limit_stays("base", "Its pods would be refused");
}

TEST_F(Environments, AChartKeepsTheCpuLimitThatOtherValuesNeed) {
  SKIP_WITHOUT("helm");
  write_chart();
  folder.write("chart/values.yaml", fmt::format("env: []\nresources: {}\n", kLimited));
  folder.write("chart/templates/api.yaml",
               api("{{ toJson .Values.resources }}") + "        env: {{ toJson .Values.env }}\n");
  folder.write("chart/values-prod.yaml", "replicas: 9\n");
  expect_limit_goes("chart");
  folder.write("quotas/prod.yaml", quota(", namespace: prod"));
  expect_limit_stays("chart", "chart/values-prod.yaml, and do harm there. ResourceQuota");
  folder.write("quotas/prod.yaml", "");

  folder.write("chart/values-prod.yaml", fmt::format("env: {}\n", kReader));
  expect_limit_stays("chart", "GOMAXPROCS");
  expect_limit_goes("chart --values chart/values-staging.yaml");
  folder.write("chart/common.yaml", fmt::format("resources: {}\n", kLimited));
  expect_limit_stays("chart --values chart/common.yaml", "GOMAXPROCS");

  folder.write("chart/values-prod.yaml", "replicas: 9\n");
  folder.write("apps/eu.yaml",
               fmt::format("{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: "
                           "{{name: eu}}, spec: {{destination: {{namespace: eu}}, source: {{path: "
                           "chart, helm: {{valuesObject: {{env: {}}}}}}}}}}}\n",
                           kReader));
  expect_limit_stays("chart", "the Application eu, and do harm there. GOMAXPROCS");
}

TEST_F(Environments, AnOverlayUnderAnotherNamesOneThatCanBeEdited) {
  SKIP_WITHOUT("kustomize");
  write_base();
  folder.write("prod/kustomization.yaml", "{namespace: prod, resources: [../staging]}\n");
  EXPECT_THAT(fix("staging -o json").output, HasSubstr("as in -f prod. To size staging"));
}

TEST_F(Environments, WhatNamesNoNamespaceGoesWithTheWorkloadsBesideIt) {
  for (const std::string& binding : {quota(), limit_range(), quota(", namespace: $NS")}) {
    folder.write("k8s/api.yaml", api(kLimited, kInStaging) + binding);
    expect_limit_stays("k8s", " own ");
  }
  folder.write("k8s/api.yaml", api(kLimited, kInStaging) + quota(", namespace: default"));
  expect_limit_goes("k8s");
}

TEST_F(Environments, AnHpaWithNoNamespaceMovesWithItsWorkloadInEachKindOfSource) {
  SKIP_WITHOUT("kustomize");
  SKIP_WITHOUT("helm");
  const std::string both = api(kLarge, kInStaging) + "---\n" + hpa();
  folder.write("plain/k8s/api.yaml", both);
  folder.write("built/k8s/api.yaml", both);
  folder.write("built/k8s/kustomization.yaml", "resources: [api.yaml]\n");
  write_chart("helm/k8s");
  folder.write("helm/k8s/values.yaml", fmt::format("percent: 50\nresources: {}\n", kLarge));
  std::string scaler = hpa();
  scaler.replace(scaler.find("50"), 2, "{{ .Values.percent }}");
  folder.write("helm/k8s/templates/api.yaml",
               api("{{ toJson .Values.resources }}", kInStaging) + "---\n" + scaler);
  for (const std::string source : {"plain/k8s", "built/k8s", "helm/k8s"}) {
    const std::string arguments = "--usage usage.csv -f " + source;
    const Doc before = advice(arguments);
    EXPECT_TRUE(before["hpa"].is_map()) << source;
    fix(source + " --write");
    EXPECT_EQ(to_json(advice(arguments)["current"]), to_json(before["suggested"])) << source;
  }
}

TEST_F(Environments, LimitsInAFolderNearbyCountUnlessTheyAreAnothers) {
  folder.write("k8s/api/api.yaml", api(kLimited, kInStaging));
  for (const std::string& binding : {quota(kInStaging), limit_range(kInStaging), quota()}) {
    folder.write("k8s/namespace/limits.yaml", binding);
    expect_limit_stays("k8s/api", " own ");
  }
  folder.write("k8s/namespace/kustomization.yaml",
               "{namespace: staging, resources: [limits.yaml]}");
  expect_limit_stays("k8s/api", " own ");
  folder.write("k8s/namespace/kustomization.yaml", "{namespace: mail, resources: [limits.yaml]}");
  expect_limit_goes("k8s/api");

  folder.write("k8s/mail/limits.yaml", quota());
  folder.write("k8s/mail/pod.yaml", object("Pod", "spec: {containers: [{name: a}]}", ""));
  folder.write("k8s/eu/limits.yaml", quota(kInStaging));
  folder.write("k8s/eu/api.yaml", api(kLimited, kInStaging));
  expect_limit_goes("k8s/api");
}

TEST_F(Environments, AConfigMapInAFolderNearbyGivesTheHeap) {
  folder.write("k8s/api/api.yaml",
               api(kLarge, kInStaging) + "        envFrom: [{configMapRef: {name: own}}]\n");
  const auto memory = [&] {
    return number_at(advice("-f k8s/api --usage usage.csv")["suggested"], "memory_request_bytes");
  };
  folder.write("k8s/config/own.yaml", object("ConfigMap", "data: {LEVEL: info}", kInStaging));
  EXPECT_LT(memory(), kGi);
  folder.write("k8s/config/own.yaml",
               object("ConfigMap", "data: {JAVA_TOOL_OPTIONS: -Xms3g -Xmx3g}", kInStaging));
  EXPECT_GE(memory(), 3.0 * kGi);
}

TEST_F(Environments, FewerReplicasThanRunHoldTheCut) {
  const auto with_replicas = [](int count) {
    return api(kLarge, kInStaging) + fmt::format("  replicas: {}\n", count);
  };
  const auto is_cut = [&](const std::string& live, const std::string& source) {
    folder.write("live/k8s/api.yaml", live);
    EXPECT_EQ(snug("snapshot -f live/k8s --usage usage.csv --out live.snug").status, 0);
    folder.write("next/k8s/api.yaml", source);
    const Doc suggested = advice("-f next/k8s --snapshot live.snug")["suggested"];
    return number_at(suggested, "memory_request_bytes") < 4.0 * kGi;
  };
  EXPECT_FALSE(is_cut(with_replicas(10), with_replicas(2)));
  EXPECT_THAT(snug("fix next/k8s --snapshot live.snug -o json").output, HasSubstr("from 10 to 2"));
  EXPECT_TRUE(is_cut(with_replicas(2), with_replicas(10)));
  EXPECT_TRUE(is_cut(with_replicas(10), api(kLarge, kInStaging)));

  const std::string scaled = with_replicas(10) + "---\n" + hpa();
  EXPECT_TRUE(is_cut(scaled, with_replicas(2)));
  std::string capped = scaled;
  capped.replace(capped.find("maxReplicas: 9"), 14, "maxReplicas: 3");
  EXPECT_FALSE(is_cut(scaled, capped));
}

TEST_F(Environments, NoCommandSuggestsACutThatFixRefuses) {
  const auto expect_held = [&](const std::string& source, const std::string& why) {
    const Doc result = snug("recommend -o json --usage usage.csv -n staging -f " + source).json();
    ASSERT_FALSE(result["containers"].children().empty());
    for (const Doc& one : result["containers"]) {
      EXPECT_EQ(to_json(one["suggested"]), to_json(one["current"])) << source;
      EXPECT_THAT(to_json(one["held"]), HasSubstr(why));
    }
    EXPECT_THAT(fix(source + " -n staging").output, Not(HasSubstr("+++")));
  };
  folder.write("k8s/eu/api.yaml", api());
  folder.write("k8s/us/api.yaml", api());
  expect_held("k8s", "define it more than once");
  write_base();
  folder.write("base/api.yaml", api());
  expect_held("base/api.yaml", "-f staging");
}

}  // namespace snug::testbed::fix_environments_test
