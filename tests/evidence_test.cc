#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "base/time.h"
#include "result_fixture.h"
#include "support/temp_folder.h"

namespace snug::testbed::evidence_test {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

// Two pods from 03:00. From the midnight that completes a week, the quieter one uses `later_cores`.
std::string usage_for(Seconds length, double later_cores) {
  std::string csv = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  for (Seconds age = 0; age < length; age += 15 * kMinute) {
    const Timestamp at = 20'000 * kDay + 3 * kHour + age;
    csv += fmt::format("{0},shop,web,a,app,0.4,4e8\n{0},shop,web,b,app,{1},4e8\n", at,
                       at < 20'008 * kDay ? 0.1 : later_cores);
  }
  return csv;
}

SnugResult backtest_of(const std::string& csv) {
  const TempFolder folder;
  return run_snug({"backtest", "--usage", folder.write("usage.csv", csv), "-o", "json"});
}

TEST(BacktestCommand, LearnsFromALongFilesFirstWeekAndNothingAfterIt) {
  const Doc result = backtest_of(usage_for(20 * kDay, 3)).json()["backtest"];
  EXPECT_EQ(result["learn_days"].integer(), 7);
  EXPECT_EQ(result["test_days"].integer(), 7);
  const Doc& scores = result["containers"].children().at(0)["strategies"];
  // The pod that turns busy must not displace the other on the last evening of learning.
  EXPECT_EQ(number_at(scores, "mean.cpu_request_millicores"), 400);
  EXPECT_EQ(number_at(scores, "krr.cpu_request_millicores"), 400);
  EXPECT_EQ(number_at(scores, "krr.cpu_time_above_request_percent"), 100);
}

TEST(BacktestCommand, RefusesADay) {
  expect_refusal(backtest_of(usage_for(kDay, 0)), {"too little history", "--history"});
}

TEST(Evidence, IsInEveryFullFormat) {
  const Doc worker = row(run_snug({"demo", "-o", "json"}).json(), "image-worker/worker");
  EXPECT_EQ(worker["evidence"]["memory_request_set_by"].text(), "an OOM kill");
  EXPECT_FALSE(worker["evidence"]["oom_kills"].children().empty());
  EXPECT_GT(number_at(worker, "evidence.holdout.days"), 0);
  for (const char* format : {"csv", "wide", "markdown"}) {
    EXPECT_THAT(run_snug({"demo", "-o", format}).output,
                AllOf(HasSubstr("an OOM kill"), HasSubstr("recent p93 and a margin")));
  }
}

TEST(ExplainCommand, AgreesWithRecommend) {
  const Doc explained = run_snug({"demo", "explain", "shop/checkout/istio-proxy", "-ojson"}).json();
  EXPECT_THAT(row_names(explained), testing::ElementsAre("checkout/istio-proxy"));
  const Doc listed = row(run_snug({"demo", "-ojson"}).json(), "checkout/istio-proxy");
  const Doc proxy = row(explained, "checkout/istio-proxy");
  for (const char* path : {"suggested.cpu_request_millicores", "suggested.memory_limit_bytes"}) {
    EXPECT_EQ(number_at(proxy, path), number_at(listed, path));
  }
  EXPECT_EQ(number_at(proxy, "other_strategies.vpa.memory_request_bytes"), 250 << 20);
}

TEST(ExplainCommand, DrawsKillsAndFitsAnAsciiTerminal) {
  const Arguments arguments = {"demo", "explain", "shop/image-worker"};
  const std::string page = run_snug(arguments, {"COLUMNS=80", "LC_ALL=C"}).output;
  EXPECT_THAT(page, AllOf(ContainsRegex("0 \\+-+X"), HasSubstr(" limit now 512Mi\n"),
                          HasSubstr("resources:\n  requests:\n")));
  for (const auto line : split(page, '\n')) EXPECT_LE(line.size(), 80) << line;
  EXPECT_TRUE(std::ranges::none_of(page, [](unsigned char c) { return c > 0x7f; }));
  EXPECT_THAT(run_snug(arguments, {"LC_ALL=C.UTF-8"}).output, HasSubstr("─▲"));
}

}  // namespace snug::testbed::evidence_test
