#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/os/files.h"
#include "base/time.h"
#include "result_fixture.h"
#include "support/temp_folder.h"

namespace snug::testbed::policy_test {

class PolicyAndPrices : public testing::Test {
 protected:
  PolicyAndPrices() {
    std::string csv = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
    for (Seconds at = 0; at < kDay; at += 5 * kMinute) {
      csv += fmt::format("{},shop,web,web-1,app,0.25,209715200\n", 1'700'000'000 + at);
    }
    folder.write("usage.csv", csv);
  }

  // From inside the folder, where .snug.yaml is looked for.
  SnugResult recommend(const std::string& flags = "") const {
    const std::string line = R"(cd "$1" && "$0" recommend --usage usage.csv -o json )" + flags;
    return {run_program({{"sh", "-c", line, built_path("snug"), folder.path()}}).value()};
  }
  double suggested(const std::string& key, const std::string& flags = "") const {
    return number_at(row(recommend(flags).json(), "web/app"), "suggested." + key);
  }

  TempFolder folder;
};

TEST_F(PolicyAndPrices, TheDefaultFileIsReadAndANamedOneReplacesIt) {
  EXPECT_LT(suggested("cpu_request_millicores"), 400);
  folder.write(".snug.yaml", "version: 1\nsizing: {floors: {cpu: 700m}}");
  folder.write("other.yaml", "version: 1\nsizing: {ceilings: {cpu: 100m}}");
  EXPECT_EQ(suggested("cpu_request_millicores"), 700);
  EXPECT_EQ(suggested("cpu_request_millicores", "--policy other.yaml"), 100);
}

TEST_F(PolicyAndPrices, TheStrategyFlagOutranksOverridesToo) {
  const double balanced = suggested("memory_request_bytes");
  folder.write(".snug.yaml", "version: 1\nsizing: {overrides: {shop/*: {strategy: safe}}}");
  EXPECT_GT(suggested("memory_request_bytes"), balanced);
  EXPECT_EQ(suggested("memory_request_bytes", "--strategy balanced"), balanced);
}

TEST_F(PolicyAndPrices, BadInputIsRefused) {
  expect_refusal(recommend("--policy .snug.yaml"), {".snug.yaml"});
  expect_refusal(recommend("--strategy save"), {"Did you mean 'safe'?"});
  expect_refusal(recommend("--cpu-price 0.03"), {"go together"});
  expect_refusal(recommend("--cpu-price 0 --memory-price 1"), {"--cpu-price takes a number"});
  expect_refusal(recommend("--currency EUR"), {"does not convert"});
  folder.write(".snug.yaml", "version: 1\nprice: {}");
  expect_refusal(recommend(), {".snug.yaml:2:", "Did you mean 'prices'?"});
}

TEST_F(PolicyAndPrices, OutNeverReplacesThePolicyOrItsNodeFile) {
  const std::string policy = "version: 1\nprices: {nodes: nodes.csv}";
  folder.write(".snug.yaml", policy);
  folder.write("nodes.csv", "name,price_per_hour\nrack,1\n");
  expect_refusal(recommend("--out .snug.yaml"), {"would replace"});
  expect_refusal(recommend("--out nodes.csv"), {"would replace"});
  EXPECT_EQ(read_file(folder.path(".snug.yaml")), policy);
}

TEST_F(PolicyAndPrices, AFlagOutranksOneRateOfThePolicy) {
  folder.write(".snug.yaml",
               "version: 1\nsizing: {floors: {cpu: 1, memory: 2Gi}}\n"
               "prices: {cpu: 9, memory: 0.005, currency: EUR}");
  const Doc cost = recommend("--cpu-price 0.04").json()["cost"];
  EXPECT_EQ(cost["currency"].text(), "EUR");
  EXPECT_EQ(number_at(cost, "suggested_monthly"), 36.5);
  EXPECT_TRUE(cost["monthly_change"].is_null());
}

TEST(DemoMoney, RowsAddUpToTheTotalWithFargate) {
  const Doc result = run_snug({"demo", "-o", "json"}).json();
  double sum = 0;
  double fargate_cost = 0;
  for (const Doc& entry : result["containers"]) {
    sum += entry["cost"]["monthly_change"].number().value_or(0);
    if (entry["pools"].texts() != std::vector<std::string>{"fargate"}) continue;
    EXPECT_EQ(number_at(entry, "cost.core_hour"), 0.04048);
    fargate_cost += number_at(entry, "cost.current_monthly");
  }
  EXPECT_GT(fargate_cost, 0);
  EXPECT_LT(sum, 0);
  EXPECT_NEAR(number_at(result, "cost.monthly_change"), sum, 0.01);
  // The nodes list at 2 x 0.096 + 7 x 0.192 + 2 x 0.252 dollars an hour.
  EXPECT_LT(number_at(result, "cost.current_monthly") - fargate_cost, 2.04 * 730);
}

}  // namespace snug::testbed::policy_test
