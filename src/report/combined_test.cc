#include <gtest/gtest.h>

#include "unit/analyses.h"

namespace snug::report_combined_test {

Doc combined(Analysis first, Analysis second) {
  return report_of({named("a", std::move(first)), named("b", std::move(second))},
                   ReportShape::kDocument)
      .document;
}

Analysis alone(Job job) { return {advised({}).state, {job}}; }

Analysis costing(Money now, Money change) {
  Analysis analysis = advised({});
  analysis.ranking->money = {.current = now, .change = change};
  return analysis;
}

TEST(Combined, ASumWithAnUnknownPartIsUnknown) {
  const Doc all = combined(costing(0.1, -5), costing(0.2, std::nullopt));
  EXPECT_EQ(all.at_path("cost.current_monthly").text(), "0.3");
  EXPECT_TRUE(all.at_path("cost.monthly_change").is_null());
  EXPECT_EQ(all["clusters"].children().at(0).at_path("cost.monthly_change").integer(), -5);
}

Analysis on_fargate(int pods, std::optional<Rates> rates) {
  Analysis analysis = alone(Job::kFargate);
  analysis.fargate = FargateScan{.bills = {{.charges = {pods, {pods * kCore, 0}}}}, .rates = rates};
  return analysis;
}

TEST(Combined, RatesAreNotSummedAndAClusterWithoutFargateCostsNothing) {
  const Doc priced = combined(on_fargate(2, Rates{2, 1}), on_fargate(1, Rates{3, 1}));
  EXPECT_EQ(priced.at_path("fargate.totals.monthly_cost").number(), 7 * kHoursInMonth);
  EXPECT_EQ(priced.at_path("fargate.prices.gb_hour").integer(), 1);
  EXPECT_TRUE(priced.at_path("fargate.prices.vcpu_hour").is_null());
  const auto cost_of_both = [](Analysis first, Analysis second) {
    return combined(std::move(first), std::move(second))
        .at_path("fargate.totals.monthly_cost")
        .number();
  };
  EXPECT_EQ(cost_of_both(on_fargate(2, Rates{2, 1}), on_fargate(0, {})), 4 * kHoursInMonth);
  EXPECT_EQ(cost_of_both(on_fargate(0, {}), on_fargate(2, Rates{2, 1})), 4 * kHoursInMonth);
  EXPECT_EQ(cost_of_both(on_fargate(1, {}), on_fargate(2, Rates{2, 1})), std::nullopt);
}

TEST(Combined, APartThatOneClusterLacksIsKeptFromTheOther) {
  Analysis without = advised({});
  Analysis with_pools = advised({});
  for (Analysis* one : {&without, &with_pools}) {
    one->is_overview = true;
    one->jobs.insert(Job::kFit);
  }
  without.left_out[Job::kFit] = "no nodes were read";
  with_pools.fit = Fit{.pools = {{.name = "p", .nodes = 3}}};
  const Doc all = combined(std::move(without), std::move(with_pools));
  EXPECT_EQ(all["pools"].children().at(0)["cluster"].text(), "b");
  EXPECT_EQ(all.at_path("pool_totals.nodes").integer(), 3);
  EXPECT_EQ(all["left_out"].children().at(0)["cluster"].text(), "a");
}

TEST(Combined, RulesAreListedOnceAndFindingsOnceForEachCluster) {
  const auto checked = [] {
    Analysis analysis = alone(Job::kCheck);
    analysis.check = CheckResult{.results = {.rules = {{.id = "r"}}, .findings = {{.rule = "r"}}}};
    return analysis;
  };
  const Doc all = combined(checked(), checked());
  EXPECT_EQ(all["rules"].children().size(), 1U);
  EXPECT_EQ(all["findings"].children().at(1)["cluster"].text(), "b");
}

}  // namespace snug::report_combined_test
