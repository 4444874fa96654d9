#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>

#include "base/json.h"
#include "live_fixture.h"
#include "support/temp_folder.h"

namespace snug::testbed::fargate_test {

using testing::ElementsAre;
using testing::HasSubstr;

std::map<std::string, Doc> bills_in(const SnugResult& result) {
  std::map<std::string, Doc> bills;
  for (const Doc whole = result.json(); const Doc& bill : whole.at_path("fargate.workloads")) {
    bills[bill["workload"].text()] = bill;
  }
  return bills;
}

std::string size_of(const Doc& bill) {
  return fmt::format("{:g}vCPU {:g}GB", number_at(bill, "vcpu"), number_at(bill, "memory_gb"));
}

std::string deployment(const std::string& name, const std::string& resources,
                       const std::string& more = "") {
  return fmt::format(
      "---\n{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {}}}, spec: {{replicas: 2, "
      "template: {{spec: {{containers: [{{name: app, resources: {{{}}}}}], {}}}}}}}}}\n",
      name, resources, more);
}

// Requests and `CapacityProvisioned` annotations that AWS and its users have published.
TEST(Fargate, TheTableOfAFillShowsALimitThatStaysAboveTheRequest) {
  const TempFolder folder;
  const std::string file = folder.write(
      "api.yaml",
      "{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {template: {spec: "
      "{containers: [{name: app, resources: {requests: {cpu: 300m, memory: 512Mi}, limits: "
      "{memory: 3Gi}}}]}}}}");
  EXPECT_THAT(run_snug({"fargate", "-f", file, "--platform", "fargate"}).output,
              testing::ContainsRegex("MEM REQUEST +MEM LIMIT\n.*512Mi [^ ]+ 768Mi +3Gi\n"));
}

TEST(Fargate, BillsWhatWasObserved) {
  const std::array<std::string, 3> observed[] = {
      {"0.25vCPU 0.5GB", ""},
      {"0.25vCPU 0.5GB", "requests: {cpu: 250m, memory: 256M}"},
      {"0.25vCPU 1GB", "requests: {cpu: 200m, memory: 768Mi}"},
      {"0.5vCPU 1GB", "requests: {cpu: 500m, memory: 750M}"},
      {"1vCPU 2GB", "requests: {cpu: 1, memory: 1750M}"},
      {"1vCPU 4GB", "requests: {cpu: 1, memory: 3750M}"},
      {"1vCPU 3GB", "requests: {cpu: 1, memory: 2.5G}"},
      {"1vCPU 5GB", "requests: {cpu: 1, memory: 4Gi}",
       "initContainers: [{name: init, resources: {requests: {cpu: 250m, memory: 128Mi}}}]"},
      {"2vCPU 4GB", "limits: {cpu: 2, memory: 2Gi}"},
      {"2vCPU 4GB", "requests: {cpu: 2, memory: 3.75Gi}"},
      {"2vCPU 9GB", "requests: {cpu: 1, memory: 8Gi}"},
  };
  std::string yaml;
  for (std::size_t i = 0; i < std::size(observed); ++i) {
    yaml += deployment(fmt::format("w{}", i), observed[i][1], observed[i][2]);
  }
  const TempFolder folder;
  const auto bills = bills_in(run_snug({"fargate", folder.write("all.yaml", yaml), "-ojson"}));
  for (std::size_t i = 0; i < std::size(observed); ++i) {
    EXPECT_EQ(size_of(bills.at(fmt::format("w{}", i))), observed[i][0]) << observed[i][1];
  }
}

TEST(Fargate, PricesACliffAndNamesWhatDoesNotFit) {
  const TempFolder folder;
  const std::string file =
      folder.write("all.yaml", deployment("cliff", "requests: {cpu: 1, memory: 8Gi}") +
                                   deployment("huge", "requests: {memory: 120Gi}") +
                                   deployment("host", "", "hostNetwork: true"));
  const SnugResult result =
      run_snug({"fargate", "-f", file, "-ojson", "--cpu-price", "0.1", "--memory-price", "0.01"});
  EXPECT_EQ(result.status, 0);
  const auto bills = bills_in(result);
  const Doc& cliff = bills.at("cliff");
  EXPECT_EQ(number_at(cliff, "wasted_cpu_millicores"), 1000);
  EXPECT_EQ(number_at(cliff, "wasted_memory_bytes"), 768 << 20);
  EXPECT_NEAR(number_at(cliff, "monthly_cost"), 2 * 730 * 0.29, 0.001);
  EXPECT_NEAR(number_at(cliff, "monthly_waste"), 2 * 730 * 0.1075, 0.001);
  EXPECT_EQ(size_of(cliff["drop"]), "1vCPU 8GB");
  EXPECT_NEAR(number_at(cliff, "drop.monthly_saving"), 2 * 730 * 0.11, 0.001);
  EXPECT_TRUE(cliff.at_path("drop.usage_allows").is_null());
  const Doc& unproven = cliff.at_path("drop.containers").children().at(0);
  EXPECT_EQ(unproven.at_path("suggested.memory_request_bytes").integer(), 8LL << 30);
  EXPECT_EQ(unproven.at_path("provisional.memory_request_bytes").integer(), 7936LL << 20);
  EXPECT_TRUE(bills.at("huge")["vcpu"].is_null());
  EXPECT_TRUE(bills.at("huge")["monthly_cost"].is_null());
  EXPECT_THAT(result.json()["warnings"].texts(),
              ElementsAre(HasSubstr("huge is too large"), HasSubstr("host cannot run")));

  expect_refusal(run_snug({"fargate", file, "--region", "eu-centrl-1"}), {"'eu-central-1'"});
  const SnugResult unpriced = run_snug({"fargate", file, "--region", "eu-north-1", "-ojson"});
  EXPECT_TRUE(bills_in(unpriced).at("cliff")["monthly_cost"].is_null());
}

TEST(Fargate, AsksWhatIfOfWhatProfilesSelect) {
  const TempFolder folder;
  const std::string profiles = folder.write("cluster.yaml", R"(
kind: ClusterConfig
metadata: {region: eu-west-2}
fargateProfiles: [{name: a, selectors: [{namespace: "def*"}, {namespace: Shop}]}])");
  const std::string file =
      folder.write("all.yaml", deployment("in", "") + deployment("out, namespace: shop", ""));
  const Doc result = run_snug({"fargate", file, "--fargate-profile", profiles, "-ojson"}).json();
  EXPECT_EQ(result.at_path("fargate.workloads").children().size(), 1);
  EXPECT_EQ(result.at_path("fargate.prices.region").text(), "eu-west-2");
  EXPECT_THAT(result["warnings"].texts(), ElementsAre(HasSubstr("'namespace Shop' selects no")));
}

TEST(Fargate, FillsTheAddonAndKeepsItsOtherValues) {
  const TempFolder folder;
  const std::string values = folder.write("values.json", R"({"replicaCount": 3})");
  const Doc bill =
      bills_in(run_snug({"fargate", "--addon-config", values, "-ojson"})).at("coredns");
  EXPECT_EQ(size_of(bill), "0.25vCPU 0.5GB");
  EXPECT_EQ(number_at(bill, "replicas"), 3);
  EXPECT_EQ(to_json(bill.at_path("addon.configuration_values"), JsonStyle::kCompact),
            R"({"replicaCount":3,"resources":{"requests":{"cpu":"250m","memory":"256Mi"},)"
            R"("limits":{"cpu":"250m","memory":"256Mi"}}})");
}

TEST(Fargate, TheDemoShowsIt) {
  const SnugResult result = run_snug({"demo", "fargate", "-ojson"});
  EXPECT_GT(number_at(result.json(), "fargate.totals.allowed_drop_monthly_saving"), 0);
  EXPECT_EQ(size_of(bills_in(result).at("webhooks")["drop"]), "0.25vCPU 2GB");
}

// The test plays Fargate's scheduler, which binds a pod and annotates it.
using LiveFargate = LiveTest;

TEST_F(LiveFargate, FindsItsPodsAndTrustsTheirAnnotation) {
  const std::string asks =
      "containers: [{name: app, image: app, resources: {limits: {cpu: 1, memory: 1Gi}}}]";
  const std::string bound = "nodeName: fargate-ip-10-0-0-1.eu-west-2.compute.internal, ";
  create("v1", "Pod", "agrees", bound + asks, "annotations: {CapacityProvisioned: 1vCPU 2GB}");
  create("v1", "Pod", "differs", bound + asks, "annotations: {CapacityProvisioned: 2vCPU 4GB}");
  create("v1", "Pod", "waits", "schedulerName: fargate-scheduler, " + asks);
  create("batch/v1", "Job", "export",
         "template: {spec: {restartPolicy: Never, " + bound + asks + "}}");
  create_deployment("on-nodes");
  const Doc pods = [&] {
    cluster->kubectl({"-n", space, "wait", "--for=jsonpath={.status.active}=1", "job/export"});
    return cluster->get({"pods", "-n", space, "-l", "job-name=export"});
  }();
  cluster->patch_pod_status(space, pods["items"].children().at(0).at_path("metadata.name").text(),
                            "{phase: Succeeded}");

  const Arguments live = {"--kubeconfig", cluster->kubeconfig(), "-n", space};
  const SnugResult result = run_snug(Arguments{"fargate", "-ojson"} + live);
  EXPECT_EQ(result.status, 0) << result.errors;
  const auto bills = bills_in(result);
  EXPECT_FALSE(bills.contains("on-nodes"));
  EXPECT_NEAR(number_at(bills.at("agrees"), "monthly_cost"), 730 * (0.04656 + 2 * 0.00511), 0.001);
  EXPECT_TRUE(bills.at("agrees")["notes"].children().empty());
  EXPECT_EQ(size_of(bills.at("differs")), "2vCPU 4GB");
  EXPECT_THAT(bills.at("differs")["notes"].texts(), ElementsAre(HasSubstr("come to 1vCPU 2GB")));
  EXPECT_EQ(number_at(bills.at("waits"), "billed_pods"), 0);
  EXPECT_EQ(number_at(bills.at("export"), "finished_pods"), 1);
  EXPECT_EQ(number_at(result.json(), "fargate.totals.vcpu"), 3);

  const TempFolder folder;
  run_snug(Arguments{"snapshot", "--out", folder.path("now.snug")} + live);
  const SnugResult saved = run_snug({"fargate", "-ojson", "--snapshot", folder.path("now.snug")});
  EXPECT_EQ(to_json(saved.json()["fargate"]), to_json(result.json()["fargate"]));
  EXPECT_TRUE(bills_in(run_snug(Arguments{"fargate", "-ojson", "--platform", "fargate"} + live))
                  .at("on-nodes")["what_if"]
                  .is_true());
}

}  // namespace snug::testbed::fargate_test
