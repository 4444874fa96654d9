#include <gmock/gmock.h>

#include "live_fixture.h"

namespace snug::testbed::check_test {

using testing::ElementsAre;
using testing::HasSubstr;

class CheckFiles : public testing::Test {
 protected:
  SnugResult check(const Arguments& flags) const {
    return run_snug(Arguments{"check", path} + flags);
  }

  TempFolder folder;
  std::string path = folder.write("a b,c.yaml", R"(apiVersion: v1
kind: Pod
metadata: {name: "<web>"}
spec:
  containers:
  - name: app
    resources:
      requests: {cpu: 10%, memory: 1Gi}
      limits: {memory: 1Gi}
)");
};

TEST_F(CheckFiles, EachFormatNamesTheLineAndEscapesText) {
  const SnugResult table = check({});
  EXPECT_EQ(table.status, 1);
  EXPECT_THAT(table.output, HasSubstr("a b,c.yaml:8"));
  const Doc log = check({"-o", "sarif"}).json();
  const Doc& result = log["runs"].children().at(0)["results"].children().at(0);
  EXPECT_EQ(result["ruleId"].text(), "quantity-invalid");
  const Doc& place = result["locations"].children().at(0)["physicalLocation"];
  EXPECT_THAT(place.at_path("artifactLocation.uri").text(), testing::EndsWith("/a%20b%2Cc.yaml"));
  EXPECT_EQ(place.at_path("region.startLine").integer(), 8);
  EXPECT_THAT(check({"-o", "junit"}).output, HasSubstr("default/&#60;web&#62;"));
  EXPECT_THAT(check({"-o", "github"}).output,
              testing::AllOf(HasSubstr("a b%2Cc.yaml,line=8,"), HasSubstr("10%25")));
}

TEST_F(CheckFiles, ABaselineOrAThresholdPassesIt) {
  const std::string baseline = folder.path("baseline.json");
  EXPECT_EQ(check({"--write-baseline", baseline}).status, 0);
  EXPECT_EQ(check({"--baseline", baseline}).status, 0);
  EXPECT_EQ(check({"--fail-on", "never"}).status, 0);
}

TEST_F(CheckFiles, ABaselineReplacesNothingElse) {
  const SnugResult result = check({"--write-baseline", folder.write("notes.txt", "mine")});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.errors, HasSubstr("not a baseline"));
}

TEST_F(CheckFiles, NothingToCheckFailsUnlessAllowed) {
  path = folder.write("other.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: a}\n");
  EXPECT_EQ(check({}).status, 2);
  EXPECT_EQ(check({"--allow-empty"}).status, 0);
}

using CheckCluster = LiveTest;

TEST_F(CheckCluster, KnowsWhereEachValueCameFrom) {
  create("v1", "LimitRange", "defaults",
         "limits: [{type: Container, default: {cpu: 500m}, defaultRequest: {cpu: 100m}}]");
  create_deployment("api", 2,
                    "containers: [{name: app, image: app, resources: {limits: {memory: 1Gi}}}]");
  cluster->run_pods(space, 2);
  create_deployment("big", 1,
                    "containers: [{name: app, image: app, resources: "
                    "{requests: {cpu: 2, memory: 1Gi}, limits: {memory: 1Gi}}}]");
  const SnugResult run =
      run_snug({"check", "--kubeconfig", cluster->kubeconfig(), "-n", space, "-o", "json"});
  EXPECT_EQ(run.status, 1) << run.errors;
  const Doc result = run.json();
  std::vector<std::string> found;
  for (const Doc& finding : result["findings"]) {
    found.push_back(finding["rule"].text() + " " + finding["workload"].text());
  }
  EXPECT_THAT(found,
              ElementsAre("limitrange-conflict big", "cpu-limit-set defaults", "limit-only api"));
  EXPECT_THAT(row(result, "api/app")["sources"].texts(),
              ElementsAre("limitrange", "limitrange", "limit", "written"));
  EXPECT_EQ(cluster->get({"pods", "-n", space})["items"].children().size(), 2);
}

}  // namespace snug::testbed::check_test
