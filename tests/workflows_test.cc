// The steps of the sample workflows in deploy/, as GitHub's runner would start them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/os/clock.h"
#include "base/os/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "live_fixture.h"

namespace snug::testbed::workflows_test {

using testing::HasSubstr;

class WorkflowsTest : public testing::Test {
 protected:
  WorkflowsTest() {
    folder.write("repo/k8s/api.yaml",
                 fmt::format("apiVersion: apps/v1\nkind: Deployment\n"
                             "metadata: {{name: api, namespace: shop}}\nspec: {{{}, {}}}\n",
                             pod_selector("api"), pod_template("api")));
    folder.write_script("bin/gh", R"(echo "$*" >>"$RUNNER_TEMP/gh.log")");
  }

  ProgramResult shell(const std::string& script, const std::string& prometheus = "") const {
    const std::string path = folder.path("bin:") + built_path(":") + environment("PATH");
    return run_program({{"env", "-C", folder.path("repo"), "bash", "-ec", script},
                        {"PATH=" + path, "RUNNER_TEMP=" + folder.path(),
                         "PROMETHEUS_URL=" + prometheus, "SNUG_PROMETHEUS_TOKEN="}})
        .value_or(ProgramResult{.status = -1});
  }

  // The steps after the checkout and the download.
  static std::string script_of(const std::string& job) {
    const Doc workflow =
        parse_yaml(read_file(source_path("deploy/workflows/" + job + ".yml")), job);
    std::string script;
    for (const Doc& step : workflow["jobs"][job]["steps"]) {
      if (step["name"].text() != "Install snug") script += step["run"].text() + "\n";
    }
    return script;
  }

  TempFolder folder;
};

TEST_F(WorkflowsTest, CheckAnnotatesAndFails) {
  folder.write("repo/k8s/pod.yaml",
               "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c}]}}");
  const ProgramResult result = shell(script_of("check"));
  EXPECT_EQ(result.status, 1) << result.errors;
  EXPECT_THAT(result.output, HasSubstr("::error file=k8s/pod.yaml"));
}

TEST_F(WorkflowsTest, FixPushesABranchAndAsksForAPullRequest) {
  SKIP_WITHOUT("git");
  SKIP_WITHOUT("prometheus");
  const Prometheus prometheus(cadvisor_series({"shop",
                                               "api-5d8f7c9b6d-x2x4z",
                                               "app",
                                               {now() - 7 * kDay, now()},
                                               steady(0.2),
                                               steady(300 * kMi)}));
  ASSERT_EQ(shell("git init -q --bare ../origin; git init -q; git remote add origin ../origin;"
                  "git add .; git -c user.name=a -c user.email=a@example.org commit -qm First")
                .status,
            0);
  const ProgramResult result = shell(script_of("fix"), prometheus.url());
  ASSERT_EQ(result.status, 0) << result.errors;
  // A quarter less than 2.
  EXPECT_THAT(shell("git -C ../origin show snug/fix:k8s/api.yaml").output, HasSubstr("cpu: 1500m"));
  EXPECT_THAT(read_file(folder.path("gh.log")), HasSubstr("pr create --head snug/fix"));
  EXPECT_THAT(read_file(folder.path("body.md")), HasSubstr("shop/api"));
}

}  // namespace snug::testbed::workflows_test
