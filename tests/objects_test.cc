// Memory settings and autoscalers, from a real cluster and from files.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/json.h"
#include "base/os/files.h"
#include "base/yaml.h"
#include "kube/quantity.h"
#include "live_fixture.h"

namespace snug::testbed::objects_test {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kResources =
    "resources: {requests: {cpu: 2, memory: 4Gi}, limits: {memory: 4Gi}}";

// Eight generated days at 200m and 300Mi, for the workload "api".
Arguments usage_in(const TempFolder& folder, const std::string& space,
                   const std::string& container) {
  std::string rows = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  for (Timestamp at = kEnd - 8 * kDay; at <= kEnd; at += 10 * kMinute) {
    rows += fmt::format("{},{},api,api-1,{},0.2,{}\n", at, space, container, 300 * kMi);
  }
  return {"--usage", folder.write("usage.csv", rows), "--end", std::to_string(kEnd)};
}

class ObjectsTest : public LiveTest {
 protected:
  void start_jvm() {
    cluster->apply(space, R"({apiVersion: v1, kind: ConfigMap, metadata: {name: jvm},
        data: {JAVA_TOOL_OPTIONS: -Xms3g -Xmx3g}})");
    create_deployment("api", 1,
                      fmt::format("containers: [{{name: app, image: app, {}, envFrom: "
                                  "[{{configMapRef: {{name: jvm}}}}]}}]",
                                  kResources));
    cluster->run_pods(space, 1);
  }

  Arguments login(const std::string& rules) {
    return {"--kubeconfig", cluster->kubeconfig_for(cluster->token_with_role(space, rules), space),
            "-n", space};
  }

  // From the cluster, and the same from a snapshot of it.
  Doc suggested_for(const Arguments& access) {
    const Arguments usage = usage_in(folder, space, "app");
    const Arguments recommend{
        "recommend", "-o", "json", "--policy",
        folder.write("policy.yaml", "version: 1\nsizing: {memoryLimit: headroom}")};
    const SnugResult live = run_snug(recommend + access + usage);
    EXPECT_EQ(live.status, 0) << live.errors;
    errors = live.errors;
    run_snug(Arguments{"snapshot", "--out", folder.path("s.snug")} + access + usage);
    const Doc saved = run_snug(recommend + Arguments{"--snapshot", folder.path("s.snug")}).json();
    Doc suggested = row(live.json(), "api/app")["suggested"];
    EXPECT_EQ(to_json(row(saved, "api/app")["suggested"]), to_json(suggested));
    return suggested;
  }

  TempFolder folder;
  std::string errors;
};

TEST_F(ObjectsTest, AConfigMapIsGotByName) {
  start_jvm();
  const Doc next =
      suggested_for(login("[{apiGroups: ['*'], resources: ['*'], verbs: [list]}, {apiGroups: [''], "
                          "resources: [configmaps], resourceNames: [jvm], verbs: [get]}]"));
  EXPECT_GE(number_at(next, "memory_request_bytes"), 3 * kGi);
  EXPECT_LT(number_at(next, "memory_request_bytes"), 4 * kGi);
  EXPECT_GT(number_at(next, "memory_limit_bytes"), 3 * kGi);
}

TEST_F(ObjectsTest, AForbiddenConfigMapHoldsTheLimitAndFailsNothing) {
  start_jvm();
  const Doc next = suggested_for(login("[{apiGroups: ['*'], resources: ['*'], verbs: [list]}]"));
  EXPECT_THAT(errors, HasSubstr("getting configmaps in " + space + " is forbidden"));
  EXPECT_EQ(number_at(next, "memory_limit_bytes"), 4 * kGi);
  EXPECT_LT(number_at(next, "cpu_request_millicores"), 1000);
}

TEST_F(ObjectsTest, AutoscalersThatMayNotBeListedHoldTheCut) {
  start_api();
  const Doc next =
      suggested_for(login("[{apiGroups: ['', apps, batch], resources: ['*'], verbs: [list]}]"));
  EXPECT_EQ(number_at(next, "cpu_request_millicores"), 2000);
  EXPECT_EQ(number_at(next, "memory_request_bytes"), 4 * kGi);
}

TEST_F(ObjectsTest, FixOfAFileHoldsTheCutTooWhereAutoscalersMayNotBeListed) {
  start_api();
  const auto fixed_with = [&](const Arguments& access) {
    const std::string file = folder.write(
        "k8s/api.yaml",
        fmt::format(
            "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: api, namespace: {}}}, "
            "spec: {{template: {{spec: {{containers: [{{name: app, image: app, {}}}]}}}}}}}}\n",
            space, kResources));
    run_snug(Arguments{"fix", "-f", file, "--write"} + access + usage_in(folder, space, "app"));
    return read_file(file);
  };
  EXPECT_THAT(
      fixed_with(login("[{apiGroups: ['', apps, batch], resources: ['*'], verbs: [list]}]")),
      HasSubstr(kResources));
  EXPECT_THAT(fixed_with({"--kubeconfig", cluster->kubeconfig()}), Not(HasSubstr("cpu: 2,")));
}

TEST_F(ObjectsTest, ACanarysFileIsSizedFromItsPrimarysSeries) {
  const std::string file = folder.write(
      "api.yaml",
      fmt::format(
          "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: api}}, spec: {{{}}}}}\n---\n"
          "{{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {{name: api}}, spec: "
          "{{targetRef: {{kind: Deployment, name: api}}}}}}\n",
          pod_template("api")));
  const Prometheus store(
      steady_usage("api-primary-7d9c5b6f4-x2x7q", 900, 1500, {kEnd - 8 * kDay, kEnd}));
  const Doc result = run_snug({"recommend", "-o", "json", "-f", file, "-n", space, "--prometheus",
                               store.url(), "--end", std::to_string(kEnd)})
                         .json();
  const Doc next = row(result, "api/app")["suggested"];
  EXPECT_NEAR(number_at(next, "cpu_request_millicores"), 1000, 100);
  EXPECT_NEAR(number_at(next, "memory_request_bytes"), 1700 * kMi, 200 * kMi);
}

TEST(Objects, FixMovesACollectorsTargetWithItsRequest) {
  const TempFolder folder;
  const std::string file = folder.write("collector.yaml", R"(apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata: {name: api, namespace: shop}
spec:
  autoscaler:
    maxReplicas: 20
    targetCPUUtilization: 40
  resources:
    requests: {cpu: 400m, memory: 4Gi}
)");
  const SnugResult result =
      run_snug(Arguments{"fix", "-f", file, "--write"} + usage_in(folder, "shop", "otc-container"));
  EXPECT_EQ(result.status, 0) << result.errors;
  Doc spec;
  parse_yaml_documents(read_file(file), file, [&](const Doc& object) { spec = object["spec"]; });
  const Millicores request = *parse_thousandths(spec.at_path("resources.requests.cpu").text());
  EXPECT_LT(request, 400);
  EXPECT_GE(request * number_at(spec, "autoscaler.targetCPUUtilization"), 400 * 40);
}

TEST(Objects, AnAutoscalerThatIsATemplateHoldsWhatItMayScale) {
  const auto is_cut = [](const std::string& place, const std::string& target) {
    const TempFolder folder;
    const std::string file = folder.write(
        "k8s/api/api.yaml", fmt::format("{{apiVersion: apps/v1, kind: Deployment, metadata: "
                                        "{{name: api, namespace: shop}}, spec: {{{}}}}}\n",
                                        pod_template("api")));
    folder.write("k8s/" + place + "/hpa.yaml",
                 "apiVersion: autoscaling/v1\nkind: HorizontalPodAutoscaler\nspec:\n"
                 "  targetCPUUtilizationPercentage: {{ cpu }}\n  scaleTargetRef:\n    name: " +
                     target + "\n");
    run_snug(Arguments{"fix", "-f", folder.path("k8s"), "--write"} +
             usage_in(folder, "shop", "app"));
    return read_file(file).find("cpu: 2,") == std::string::npos;
  };
  EXPECT_FALSE(is_cut("web", "api"));
  EXPECT_FALSE(is_cut("api", "{{ name }}"));
  EXPECT_TRUE(is_cut("api", "web"));
  EXPECT_TRUE(is_cut("web", "{{ name }}"));
}

}  // namespace snug::testbed::objects_test
