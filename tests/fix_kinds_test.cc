// `snug fix` on each kind of source, and what it says of its work.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/json.h"
#include "base/os/clock.h"
#include "base/time.h"
#include "fix_fixture.h"

namespace snug::testbed::fix_kinds_test {

using testing::HasSubstr;
using testing::Not;

const std::string kLarge = "{requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 2, memory: 1Gi}}";

std::string deployment(const std::string& resources = kLarge) {
  return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  template:\n"
         "    spec:\n      containers:\n      - name: app\n        resources: " +
         resources + "\n";
}

const std::string kHpa = R"(apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 9
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 30}}}
)";

class FixKinds : public FixTest {
 protected:
  // A steady week of shop/web, up to now. With two pods, its HPA does not idle.
  FixKinds() {
    std::string rows = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
    const Timestamp end = now();
    for (int hour = 0; hour <= 7 * 24; ++hour) {
      for (const int pod : {1, 2}) {
        rows += fmt::format("{},shop,web,web-{},app,0.2,209715200\n", end - hour * kHour, pod);
      }
    }
    folder.write("usage.csv", rows);
  }
  SnugResult fix(const std::string& arguments) const {
    return shell(R"("$snug" fix )" + arguments);
  }
};

TEST_F(FixKinds, AnOverlayIsPatchedAndItsSharedBaseStays) {
  SKIP_WITHOUT("kubectl");
  folder.write("base/web.yaml", deployment() + "---\n" + kHpa);
  folder.write("base/kustomization.yaml", "resources: [web.yaml]\n");
  folder.write("prod/kustomization.yaml", "namespace: shop\nresources: [../base]\n");
  folder.write("test/kustomization.yaml", "namespace: test\nresources: [../base]\n");
  const SnugResult result = fix(". --usage usage.csv --write");
  EXPECT_THAT(result.errors, HasSubstr("the history has no sample of test/web."));
  // Both lose the CPU limit, and only that goes from the base.
  EXPECT_EQ(
      file("base/web.yaml"),
      deployment("{requests: {cpu: 1, memory: 1Gi}, limits: {memory: 1Gi}}") + "---\n" + kHpa);
  const std::string built = shell("kubectl kustomize prod").output;
  // Request times target stays at 300m.
  EXPECT_THAT(built, HasSubstr("cpu: 350m"));
  EXPECT_THAT(built, HasSubstr("averageUtilization: 86"));
  EXPECT_EQ(fix(". --usage usage.csv").output, "");
}

TEST_F(FixKinds, AMissingValuesFileIsMadeAndAChartsTestsGoUnmentioned) {
  SKIP_WITHOUT("helm");
  folder.write("chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n");
  folder.write("chart/values.yaml", "size: " + kLarge + "\n");
  folder.write("chart/templates/web.yaml", deployment("{{ toJson .Values.size }}"));
  folder.write("chart/templates/test.yaml",
               "apiVersion: v1\nkind: Pod\nspec: {containers: [{name: curl}]}\nmetadata:\n"
               "  name: probe-{{ randAlpha 5 | lower }}\n  annotations: {helm.sh/hook: test}\n");
  const std::string arguments = "chart --values envs/prod.yaml -n shop --usage usage.csv";
  EXPECT_THAT(fix(arguments + " --write").errors, Not(HasSubstr("probe-")));
  EXPECT_THAT(shell("helm template chart -f envs/prod.yaml").output, HasSubstr(R"("cpu":"210m")"));
  EXPECT_EQ(fix(arguments).errors, "Nothing to fix.\n");
  EXPECT_EQ(shell(R"("$snug" check chart --values other.yaml)").status, 2);
}

TEST_F(FixKinds, AnApplicationsBlockScalarKeepsItsLineEnds) {
  const auto application = [](const char* limit) {
    return fmt::format(
        "\xEF\xBB\xBF"
        "apiVersion: argoproj.io/v1alpha1\r\nkind: Application\r\nmetadata: {{name: web}}\r\n"
        "spec:\r\n  source:\r\n    chart: web\r\n    helm:\r\n      values: |\r\n"
        "        resources:\r\n          requests: {{cpu: 1}} # ours\r\n{}",
        limit);
  };
  folder.write("app.yaml", application("          limits: {cpu: 2}\r\n"));
  const Doc checked = parse_json(shell(R"("$snug" check app.yaml -o json)").output, "");
  EXPECT_EQ(checked["findings"].children().size(), 2);  // Its limit, and that it has no chart.
  EXPECT_EQ(checked["containers"].children().size(), 0);
  shell("fix app.yaml --write");
  EXPECT_EQ(file("app.yaml"), application(""));
}

TEST_F(FixKinds, AnAddonKnownByItsValuesAloneLosesItsCpuLimit) {
  const std::string values = "resources: {limits: {cpu: 100m, memory: 170Mi}}\n";
  folder.write("addon.yaml", values);
  shell("fix --addon-config addon.yaml --write --platform fargate");
  EXPECT_EQ(file("addon.yaml"), values);
  shell("fix --addon-config addon.yaml --write");
  EXPECT_EQ(file("addon.yaml"), "resources: {limits: {memory: 170Mi}}\n");
}

TEST_F(FixKinds, ARequestStaysWithATargetThatCannotBeEdited) {
  folder.write("web.yaml", deployment());
  folder.write("hpa.yaml", kHpa);
  const SnugResult result = fix("-f web.yaml -f - -n shop --usage usage.csv < hpa.yaml");
  EXPECT_EQ(result.output, "");
  EXPECT_THAT(result.errors, HasSubstr("shop/web (HorizontalPodAutoscaler web)"));
}

TEST_F(FixKinds, AMemoryLimitFallsOnlyOnRequest) {
  folder.write("web.yaml", deployment());
  const std::string arguments = "web.yaml -n shop --usage usage.csv --write";
  fix(arguments);
  EXPECT_THAT(file("web.yaml"), HasSubstr("memory: 224Mi}, limits: {memory: 1Gi}"));
  fix(arguments + " --memory-limit headroom");
  EXPECT_THAT(file("web.yaml"), testing::ContainsRegex("limits: .memory: [3-6]..Mi"));
}

TEST_F(FixKinds, ADayOfHistoryCutsOnlyOnRequest) {
  const std::string text = deployment("{requests: {cpu: 1, memory: 1Gi}, limits: {memory: 1Gi}}");
  folder.write("web.yaml", text);
  const std::string arguments = "web.yaml -n shop --usage usage.csv --history 1d --write";
  fix(arguments);
  EXPECT_EQ(file("web.yaml"), text);
  fix(arguments + " --allow-short-history");
  EXPECT_THAT(file("web.yaml"), testing::ContainsRegex("cpu: 2..m"));
}

TEST_F(FixKinds, TheEditOfAControllersPodComesWithACaution) {
  folder.write("pod.yaml",
               "apiVersion: v1\nkind: Pod\n"
               "metadata: {name: db-0, ownerReferences: [{kind: StatefulSet, name: db}]}\n"
               "spec: {containers: [{name: app, resources: " +
                   kLarge + "}]}\n");
  EXPECT_THAT(fix("pod.yaml").errors, HasSubstr("StatefulSet db makes it"));
}

TEST_F(FixKinds, ANumberThatIsHeldBackIsNotAdvised) {
  folder.write("a.yaml", deployment("{}"));
  folder.write("b.yaml", deployment("{}"));
  const std::string errors = fix("a.yaml b.yaml -n shop --usage usage.csv").errors;
  EXPECT_THAT(errors, HasSubstr("define it more than once"));
  EXPECT_THAT(errors, Not(HasSubstr("Set resources")));
}

TEST_F(FixKinds, MoneyIsThatOfWhatWasMade) {
  folder.write("web.yaml", deployment());
  EXPECT_THAT(fix("web.yaml -o markdown").output, Not(HasSubstr("Money")));
  const auto change = [&](const std::string& more) {
    const Doc result = parse_json(fix("web.yaml --platform fargate -o json" + more).output, "");
    return result.at_path("cost.monthly_change").text();
  };
  EXPECT_EQ(change(""), "0");
  // From 1 vCPU and 2 GB to half of each, which is $18.02.
  EXPECT_THAT(change(" -n shop --usage usage.csv --max-reduction 50%"),
              testing::StartsWith("-18.02"));
}

}  // namespace snug::testbed::fix_kinds_test
