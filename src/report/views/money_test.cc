#include "report/views/money.h"

#include <gmock/gmock.h>

#include "report/format.h"
#include "unit/analyses.h"

namespace snug::report_money_test {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

// Two replicas that each give up `cores`.
Advice freeing(const std::string& name, int cores, std::optional<Rates> rates) {
  Advice advice{.key = {{"shop", name, "Deployment"}, "app"},
                .replicas = 2,
                .reserving = 2,
                .current = {.requests = {(cores + 1) * kCore, kGi}},
                .suggested = Resources{.requests = {kCore, kGi}},
                .basis = Basis::kHistory};
  advice.rates = rates;
  return advice;
}

Report report_of(const std::vector<Advice>& rows) {
  return in_every_shape({named("", advised(rows, {.any_known = true, .notes = {"A note."}}))});
}

TEST(MoneyView, SortsByValueAndSaysWhatTheTotalLeavesOut) {
  const Report report =
      report_of({freeing("unpriced", 9, std::nullopt), freeing("cheap", 2, Rates{0.01, 0.001}),
                 freeing("dear", 1, Rates{0.1, 0.01})});
  const std::string table = format_named("table").render(report, {});
  EXPECT_THAT(table, ContainsRegex("dear.*-\\$146\n.*cheap.*-\\$29.20\n.*unpriced.*unknown\n"));
  EXPECT_THAT(table, HasSubstr("-$175 a month: the requests go from $352 to $177. 1 change has no "
                               "known price and is left out.\n"));
  EXPECT_THAT(table, HasSubstr("money is saved when nodes go away"));
  EXPECT_EQ(report.document["cost"]["monthly_change"].number(), -175.2);
  EXPECT_TRUE(report.document["containers"].children()[2]["cost"].is_null());
  EXPECT_THAT(
      format_named("csv").render(report, {}),
      testing::AllOf(HasSubstr(",306.6,160.6,-146,USD,"), testing::EndsWith(",,,,,,,,,,no,\n")));
}

TEST(MoneyView, WhatAVpaWouldUndoIsOutOfReach) {
  Advice advice = freeing("web", 1, Rates{0.1, 0.01});
  advice.current.requests.memory = 2 * kGi;
  advice.vpa_owned.cpu = true;
  const Doc document = report_of({advice}).document;
  EXPECT_EQ(document.at_path("cost.monthly_change_within_reach").number(), -14.6);
  EXPECT_EQ(document.at_path("cost.monthly_change_out_of_reach").number(), -146);
  EXPECT_EQ(document.at_path("totals.change_within_reach.cpu_request_millicores").integer(), 0);
  EXPECT_EQ(document.at_path("totals.change_within_reach.memory_request_bytes").integer(),
            -2 * kGi);
}

TEST(MoneyView, UnpricedChangesNeverAddUpToZero) {
  const Report report =
      report_of({freeing("unpriced", 9, std::nullopt), freeing("fine", 0, Rates{0.1, 0.01})});
  EXPECT_TRUE(report.document["cost"]["monthly_change"].is_null());
  EXPECT_THAT(format_named("table").render(report, {}),
              HasSubstr("The value of the changes is unknown. 1 change has no known price.\n"));
}

TEST(MoneyView, CellsShowCentsOnlyOnSmallAmounts) {
  EXPECT_EQ(money_cell(99.994, "USD").text, "$99.99");
  EXPECT_EQ(money_cell(99.996, "USD").text, "$100");
  EXPECT_EQ(money_cell(-1234567.8, "EUR").text, "-1,234,568 EUR");
}

}  // namespace snug::report_money_test
