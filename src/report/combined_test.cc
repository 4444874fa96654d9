#include "report/combined.h"

#include <gtest/gtest.h>

#include "base/json.h"

namespace snug::report_combined_test {

Doc combined(const std::string& first, const std::string& second) {
  return combined_report({{"a", Report{.document = parse_json(first, "")}},
                          {"b", Report{.document = parse_json(second, "")}}})
      .document;
}

TEST(Combined, ASumWithAnUnknownPartIsUnknown) {
  const Doc all = combined(R"({"cost": {"current_monthly": 0.1, "monthly_change": -5}})",
                           R"({"cost": {"current_monthly": 0.2, "monthly_change": null}})");
  EXPECT_EQ(all.at_path("cost.current_monthly").text(), "0.3");
  EXPECT_TRUE(all.at_path("cost.monthly_change").is_null());
  EXPECT_EQ(all["clusters"].children().at(0).at_path("cost.monthly_change").integer(), -5);
}

TEST(Combined, RatesAreNotSummedAndAClusterWithoutFargateCostsNothing) {
  const Doc all = combined(
      R"({"fargate": {"totals": {"billed_pods": 2, "monthly_cost": 9}, "prices": {"gb_hour": 1, "vcpu_hour": 2}}})",
      R"({"fargate": {"totals": {"billed_pods": 0, "monthly_cost": null}, "prices": {"gb_hour": 1, "vcpu_hour": 3}}})");
  EXPECT_EQ(all.at_path("fargate.totals.monthly_cost").integer(), 9);
  EXPECT_EQ(all.at_path("fargate.prices.gb_hour").integer(), 1);
  EXPECT_TRUE(all.at_path("fargate.prices.vcpu_hour").is_null());
}

TEST(Combined, APartThatOneClusterLacksIsKeptFromTheOther) {
  const Doc all = combined(
      R"({"summary": {}, "left_out": [{"part": "fit", "because": "no nodes were read"}]})",
      R"({"summary": {}, "left_out": [], "pools": [{"name": "p"}], "pool_totals": {"nodes": 3}})");
  EXPECT_EQ(all["pools"].children().at(0)["cluster"].text(), "b");
  EXPECT_EQ(all.at_path("pool_totals.nodes").integer(), 3);
  EXPECT_EQ(all["left_out"].children().at(0)["cluster"].text(), "a");
}

TEST(Combined, RulesAreListedOnceAndFindingsOnceForEachCluster) {
  const std::string check = R"({"rules": [{"id": "r"}], "findings": [{"rule": "r"}]})";
  const Doc all = combined(check, check);
  EXPECT_EQ(all["rules"].children().size(), 1U);
  EXPECT_EQ(all["findings"].children().at(1)["cluster"].text(), "b");
}

}  // namespace snug::report_combined_test
