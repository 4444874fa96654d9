// `snug owners`, and the totals that depend on who owns what.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "live_fixture.h"
#include "support/programs.h"

namespace snug::testbed::owners_test {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class OwnersTest : public LiveTest {};

TEST_F(OwnersTest, AnApplicationIsReadWhereItMayBeAndItsSecretsGoNowhere) {
  cluster->apply(space, R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: applications.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Application, plural: applications}
  versions: [{name: v1alpha1, served: true, storage: true,
              schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}])");
  cluster->kubectl({"wait", "--for=condition=Established", "crd/applications.argoproj.io"});
  create("argoproj.io/v1alpha1", "Application", "shop",
         "source: {repoURL: 'https://me:hunter2@git.test/shop', path: api, "
         "helm: {values: 'password: hunter2'}}");
  create("apps/v1", "Deployment", "api", pod_selector("api") + ", " + pod_template("api"),
         fmt::format(
             "annotations: {{argocd.argoproj.io/tracking-id: '{0}_shop:apps/Deployment:{0}/api'}}",
             space));
  const std::string pod = cluster->run_pods(space, 1).at(0);

  const auto owner_in = [&](const Arguments& source) {
    const SnugResult result = run_snug(Arguments{"owners", "-n", space, "-ojson"} + source);
    EXPECT_EQ(result.status, 0) << result.errors;
    EXPECT_THAT(result.output + result.errors, Not(HasSubstr("hunter2")));
    const Doc workload = result.json().at_path("owners.workloads").children().at(0);
    EXPECT_EQ(workload["chain"].texts().front(), "Pod/" + pod);
    EXPECT_EQ(workload["chain"].texts().back(), "Argo CD Application " + space + "/shop");
    return std::pair(workload["owner"], result.errors);
  };
  const auto repository = [&](const Arguments& source) {
    return owner_in(source).first["sources"].children().at(0)["repository"].text();
  };
  const Arguments admin{"--kubeconfig", cluster->kubeconfig()};
  EXPECT_EQ(repository(admin), "https://git.test/shop");

  TempFolder folder;
  const std::string snapshot = folder.write("taken.snug", "");
  const SnugResult taken = run_snug(Arguments{"snapshot", "-n", space, "--out", snapshot} + admin);
  ASSERT_EQ(taken.status, 0) << taken.errors;
  EXPECT_EQ(repository({"--snapshot", snapshot}), "https://git.test/shop");

  const auto login = [&](const std::string& groups) {
    const std::string rules = "[{apiGroups: [" + groups + "], resources: ['*'], verbs: [list]}]";
    return Arguments{"--kubeconfig",
                     cluster->kubeconfig_for(cluster->token_with_role(space, rules))};
  };
  EXPECT_EQ(repository(login("'', apps, batch, argoproj.io")), "https://git.test/shop");
  const auto [owner, errors] = owner_in(login("'', apps, batch"));
  EXPECT_TRUE(owner["sources"].children().empty());
  EXPECT_THAT(errors, HasSubstr("listing applications.argoproj.io is forbidden"));
  cluster->kubectl({"delete", "crd/applications.argoproj.io"});
}

// Two workloads that request 2 cores, and whose policy's ceiling leaves them 1. AKS has the second.
class ReachTest : public testing::Test {
 protected:
  ReachTest() {
    std::string objects;
    std::string usage = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
    for (const std::string name : {"ours", "theirs"}) {
      objects += fmt::format(
          "---\n{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {}, creationTimestamp: "
          "'2020-01-01T00:00:00Z', labels: {{{}}}}}, spec: {{{}}}}}\n",
          name, name == "ours" ? "" : "kubernetes.azure.com/managedby: aks", pod_template(name));
      for (Timestamp at = kEnd - 7 * kDay; at < kEnd; at += 5 * kMinute) {
        usage += fmt::format("{0},default,{1},{1}-0,app,1.5,100000000\n", at, name);
      }
    }
    sources = {"-f", folder.write("dump.yaml", objects), "--usage",
               folder.write("usage.csv", usage)};
  }

  Doc run(const Arguments& command, const std::string& claims = "") {
    const std::string policy =
        folder.write("policy.yaml",
                     "{version: 1, sizing: {ceilings: {cpu: 1}}, prices: {cpu: 1, memory: 1e-9}, "
                     "owners: {claim: [" +
                         claims + "]}}");
    return run_snug(command + sources + Arguments{"--policy", policy, "-ojson"}).json();
  }

  TempFolder folder;
  Arguments sources;
};

TEST_F(ReachTest, RecommendSplitsItsTotalsUntilThePolicyClaimsTheManager) {
  const Doc split = run({"recommend"});
  EXPECT_EQ(split.at_path("totals.change_within_reach.cpu_request_millicores").number(), -1000);
  EXPECT_EQ(split.at_path("totals.change_out_of_reach.cpu_request_millicores").number(), -1000);
  EXPECT_EQ(split.at_path("cost.monthly_change_out_of_reach").number(), -730);
  const Doc claimed = run({"recommend"}, "aks");
  EXPECT_EQ(claimed.at_path("totals.change_within_reach.cpu_request_millicores").number(), -2000);
  EXPECT_EQ(claimed.at_path("cost.monthly_change_within_reach").number(), -1460);
}

TEST_F(ReachTest, OwnersGivesEachGroupItsSaving) {
  const Doc groups = run({"owners"}).at_path("owners.groups");
  ASSERT_EQ(groups.children().size(), 2);
  EXPECT_EQ(groups.children()[1]["reach"].text(), "none");
  for (const Doc& group : groups) {
    EXPECT_EQ(group["cpu_request_millicores"].number(), 2000);
    EXPECT_EQ(group["suggested_cpu_request_millicores"].number(), 1000);
    EXPECT_EQ(group["monthly_change"].number(), -730);
  }
}

TEST_F(ReachTest, FitPacksOnlyWhatTheTeamCanChange) {
  const Doc fit = run({"fit", "--use", "suggested", "--instance", "m6i.xlarge"});
  const Doc& load = fit["pools"].children().at(0)["workloads"];
  EXPECT_EQ(load.at_path("suggested.cpu_millicores").number(), 3000);
  EXPECT_EQ(load.at_path("change_out_of_reach.cpu_millicores").number(), -1000);
}

TEST_F(ReachTest, FargateSaysWhichHalfOfTheWasteIsOutOfReach) {
  const Doc totals = run({"fargate", "--region", "us-east-1"}).at_path("fargate.totals");
  const double waste = totals["monthly_waste"].number().value_or(0);
  EXPECT_GT(waste, 0);
  EXPECT_NEAR(totals["monthly_waste_out_of_reach"].number().value_or(0), waste / 2, 0.001);
}

TEST(Owners, TheSampleHasASidecarWithItsInjectorsSetting) {
  const Doc sidecars = run_snug({"demo", "owners", "-ojson"}).json().at_path("owners.sidecars");
  EXPECT_THAT(sidecars.children().at(0)["annotations"].texts(),
              Contains("sidecar.istio.io/proxyCPU"));
}

}  // namespace snug::testbed::owners_test
