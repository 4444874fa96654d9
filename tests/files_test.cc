#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/programs.h"
#include "support/temp_folder.h"

namespace snug::files_test {

using testing::HasSubstr;

const Doc& only_entry(const Doc& list) {
  EXPECT_EQ(list.children().size(), 1);
  return list.children().at(0);
}

class Files : public testing::Test {
 protected:
  TempFolder folder;
  std::string web = folder.write("deploy/web.yaml", R"(apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  template:
    spec:
      containers:
      - name: app
        resources:
          requests: {cpu: 1, memory: 1Gi}
          limits: {cpu: 2, memory: 1Gi}
)");
};

TEST_F(Files, OneBrokenFileIsNamedAndTheRestIsChecked) {
  folder.write("deploy/broken.yaml", "kind: Pod\nmetadata: a: b\n");
  const SnugResult result = run_snug({"check", "-f", folder.path("deploy"), "-o", "json"});
  EXPECT_EQ(result.status, 3);
  const Doc report = result.json();
  EXPECT_THAT(only_entry(report["warnings"]).text(), HasSubstr("broken.yaml:2"));
  EXPECT_EQ(only_entry(report["findings"])["rule"].text(), "cpu-limit-set");
  EXPECT_EQ(only_entry(report["findings"])["line"].integer(), 11);
}

TEST_F(Files, StandardInputIsRead) {
  const std::string output =
      output_of({"sh", "-c", R"("$0" check -f - -o json < "$1")", built_path("snug"), web});
  EXPECT_THAT(output, HasSubstr("It has a CPU limit of 2."));
}

TEST_F(Files, NothingToCheckIsAnError) {
  const std::string path = folder.write("a.yaml", "{apiVersion: v1, kind: ConfigMap}");
  const SnugResult result = run_snug({"check", "-f", path});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.errors, HasSubstr("found no workloads"));
}

TEST_F(Files, RecommendJoinsAUsageFile) {
  std::string rows = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  for (int step = 0; step < 8 * 72; ++step) {
    rows += fmt::format("{},shop,web,web-0,app,0.1,209715200\n", 1'780'012'800 + step * 1200);
  }
  const Doc report =
      run_snug({"recommend", "-f", web, "--usage", folder.write("u.csv", rows), "-o", "json"})
          .json();
  const Doc& row = only_entry(report["containers"]);
  EXPECT_EQ(row.at_path("current.cpu_request_millicores").integer(), 1000);
  EXPECT_EQ(row.at_path("suggested.cpu_request_millicores").integer(), 110);
  EXPECT_EQ(row.at_path("usage.memory_max_bytes").integer(), 209715200);
}

TEST_F(Files, DefaultsGivesALimitRangeAsJson) {
  const std::string policy = folder.write(
      "policy.yaml", "version: 1\ndefaults: {containers: {shop/*/*: {requests: {cpu: 50m}}}}\n");
  const Doc report = run_snug({"defaults", "-f", web, "--policy", policy, "-o", "json"}).json();
  const Doc& range = only_entry(report.at_path("defaults.objects"));
  EXPECT_EQ(range.at_path("metadata.namespace").text(), "shop");
  EXPECT_EQ(only_entry(range.at_path("spec.limits")).at_path("defaultRequest.cpu").text(), "50m");
}

TEST_F(Files, AMistypedQuantityOfTheAddonStaysOutOfTheFix) {
  const std::string values = folder.write("addon.yaml", "resources: {limits: {cpu: 1GB}}\n");
  const SnugResult result = run_snug({"dns", "--addon-config", values, "-o", "json"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.output, HasSubstr("`1GB` is not a quantity"));
  const Doc report = result.json();
  const Doc& fixed = only_entry(report["dns"]).at_path("fix.configuration_values");
  EXPECT_TRUE(fixed.is_map());
  EXPECT_TRUE(fixed.at_path("resources.limits.cpu").is_null());
}

TEST_F(Files, ACpuWithAUnitOfMemoryIsNotTakenForMillicores) {
  const std::string path =
      folder.write("a.yaml",
                   "{kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, resources: "
                   "{requests: {cpu: 1Gi}, limits: {cpu: '2e3'}}}]}}");
  EXPECT_THAT(run_snug({"check", "-f", path, "-o", "json"}).output,
              testing::AllOf(HasSubstr("`1Gi` has a unit of memory"), HasSubstr("`2000m`")));
}

}  // namespace snug::files_test
