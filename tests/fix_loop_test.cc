// Recommend, fix, apply and check, on the real servers.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "live_fixture.h"
#include "support/temp_folder.h"

namespace snug::testbed::fix_loop_test {

class FixLoopTest : public LiveTest {
 protected:
  // A Deployment that asks for ten times what it uses, and its HPA.
  void deploy() {
    const std::string pod =
        "containers: [{name: app, image: app, resources: {requests: {cpu: 2, memory: 4Gi}, "
        "limits: {cpu: 3, memory: 4Gi}}}, "
        "{name: log, image: log, resources: {requests: {cpu: 10m}}}]";
    manifest = folder.write(
        "api.yaml",
        fmt::format("apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: api}}\n"
                    "spec: {{{}, {}}}\n---\n"
                    "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\n"
                    "metadata: {{name: api}}\nspec:\n  maxReplicas: 5\n"
                    "  scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: api}}\n"
                    "  metrics:\n  - type: Resource\n"
                    "    resource: {{name: cpu, target: {{type: Utilization, "
                    "averageUtilization: 20}}}}\n",
                    pod_selector("api"), pod_template("api", pod)));
    cluster->kubectl({"apply", "-n", space, "-f", manifest});
    old_pod = cluster->run_pods(space, 1).front();
    std::string rows = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
    for (Timestamp at = kEnd - 7 * kDay; at <= kEnd; at += 300) {
      // With a second pod the HPA does not idle, so its target moves.
      for (const std::string& name : {old_pod, old_pod + "b"}) {
        rows += fmt::format("{},{},api,{},app,0.2,400000000\n", at, space, name);
      }
    }
    usage = folder.write("usage.csv", rows);
  }

  Doc snug(const Arguments& command) const {
    return run_snug(command + Arguments{"--kubeconfig", cluster->kubeconfig(), "-n", space,
                                        "--usage", usage, "--end", std::to_string(kEnd), "-ojson"})
        .json();
  }

  bool reports_cpu_limit() const {
    const Doc result = snug({"check"});
    return std::ranges::any_of(result["findings"], [](const Doc& finding) {
      return finding["rule"].text() == "cpu-limit-set";
    });
  }

  // `fix` changes the cluster, and the new pod must then have the advice.
  void expect_loop_to_close(const std::function<void()>& fix) {
    deploy();
    const Doc advice = row(snug({"recommend"}), "api/app");
    ASSERT_TRUE(reports_cpu_limit());
    fix();
    cluster->run_pods(space, 2);
    cluster->finish_deleting(space, old_pod);

    const Doc after = snug({"recommend"});
    for (const Doc& value : advice["suggested"]) {
      EXPECT_EQ(row(after, "api/app")["current"][value.key()].text(), value.text()) << value.key();
    }
    EXPECT_EQ(row(after, "api/app").at_path("hpa.cpu_target_percent").text(),
              advice.at_path("hpa.suggested_cpu_target_percent").text());
    EXPECT_NE(advice.at_path("hpa.suggested_cpu_target_percent").text(), "20");
    EXPECT_EQ(row_names(after).size(), 2);
    EXPECT_FALSE(reports_cpu_limit());
  }

  TempFolder folder;
  std::string manifest;
  std::string usage;
  std::string old_pod;
};

TEST_F(FixLoopTest, AnEditedManifestIsAdmittedAndScheduled) {
  expect_loop_to_close([&] {
    snug({"fix", "-f", manifest, "--write"});
    cluster->kubectl({"apply", "-n", space, "-f", manifest});
  });
  EXPECT_EQ(snug({"fix", "-f", manifest})["diff"].text(), "");
}

TEST_F(FixLoopTest, TheKubectlLinesWork) {
  const Arguments fix = {"fix", "--write", "--patch-dir", folder.path("new/patches")};
  expect_loop_to_close([&] {
    for (const Doc result = snug(fix); const Doc& change : result["changes"]) {
      const std::string& line = change["command"].text();
      ASSERT_THAT(line, testing::StartsWith("kubectl "));
      output_of({"sh", "-c", "\"$0\"" + line.substr(line.find(' ')), program_path("kubectl")});
    }
  });
  EXPECT_THAT(snug(fix)["changes"].children(), testing::IsEmpty());
}

}  // namespace snug::testbed::fix_loop_test
