#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/os/files.h"
#include "live_fixture.h"
#include "support/temp_folder.h"

namespace snug::testbed::fix_sources_test {

using testing::HasSubstr;
using testing::Not;

using FixSources = LiveTest;

TEST_F(FixSources, ALiveLimitRangeKeepsTheLimitOfAManifestWithNoNamespace) {
  const std::string pod =
      "containers: [{name: app, image: app, resources: {limits: {cpu: 300m, memory: 1Gi}}}]";
  create_deployment("unplaced", 1, pod);
  create_deployment("not-in-the-files", 1, pod);
  create("v1", "LimitRange", "usual", "limits: [{type: Container, default: {cpu: 1}}]");
  const TempFolder folder;
  const std::string file = folder.write(
      "app.yaml",
      fmt::format("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: unplaced}}, spec: "
                  "{{{}, {}}}}}\n",
                  pod_selector("unplaced"), pod_template("unplaced", pod)));
  const Arguments fix = {"fix", "-f", file, "--only", "cpu-limit-set", "-o", "json"};

  const Arguments joined = fix + Arguments{"--kubeconfig", cluster->kubeconfig(), "--write"};
  EXPECT_THAT(run_snug(joined).output, HasSubstr("add -n " + space));
  const SnugResult live = run_snug(joined + Arguments{"-n", space});
  EXPECT_EQ(live.status, 0) << live.errors;
  EXPECT_THAT(live.output, HasSubstr("LimitRange usual gives a CPU limit"));
  EXPECT_THAT(live.output, Not(HasSubstr("not-in-the-files")));
  EXPECT_THAT(read_text(file), HasSubstr("limits: {cpu: 300m"));

  EXPECT_EQ(run_snug(fix + Arguments{"--write"}).status, 0);
  EXPECT_THAT(read_text(file), HasSubstr("limits: {memory: 1Gi}"));
}

TEST_F(FixSources, AFolderForProductionTakesNoHistoryFromAContextForStaging) {
  const std::string pod = "containers: [{name: app, image: app, resources: {requests: {cpu: 2}}}]";
  create_deployment("api", 1, pod);
  const TempFolder folder;
  folder.write(".git/HEAD", "");
  const std::string file = folder.write(
      "prod/api.yaml",
      fmt::format("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: api, namespace: "
                  "{}}}, spec: {{{}, {}}}}}\n",
                  space, pod_selector("api"), pod_template("api", pod)));
  std::string rows = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  for (Timestamp at = kEnd - 7 * kDay; at <= kEnd; at += 20 * kMinute) {
    rows += fmt::format("{},{},api,api-1,app,0.2,400000000\n", at, space);
  }
  const auto fix_in = [&](const std::string& context) {
    const std::string kubeconfig =
        folder.write("kubeconfig", cluster->kubectl({"config", "view", "--flatten"}));
    output_of({program_path("kubectl"), "--kubeconfig", kubeconfig, "config", "rename-context",
               "test", context});
    return run_snug({"fix", "-f", file, "--kubeconfig", kubeconfig, "--usage",
                     folder.write("usage.csv", rows), "--end", std::to_string(kEnd)});
  };
  const SnugResult staging = fix_in("eu-staging");
  EXPECT_EQ(staging.output, "");
  EXPECT_THAT(staging.errors, HasSubstr("eu-staging"));
  EXPECT_THAT(fix_in("eu-prod").output, HasSubstr("+++ b/prod/api.yaml"));
}

}  // namespace snug::testbed::fix_sources_test
