// `snug recommend --usage`, which needs no server.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/os/files.h"
#include "live_fixture.h"

namespace snug::testbed::usage_file_test {

constexpr const char* kHeader =
    "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";

// A row a minute for the container "app".
std::string rows(const std::string& space, const std::string& workload, const std::string& pod,
                 double millicores, double mebibytes, Window window = kLastDay) {
  std::string text;
  for (Timestamp time = window.start; time <= window.end; time += kMinute) {
    text += fmt::format("{},{},{},{},app,{},{:.0f}\n", time, space, workload, pod,
                        millicores / 1000, mebibytes * kMi);
  }
  return text;
}

class UsageFileTest : public testing::Test {
 protected:
  static SnugResult recommend(const std::string& path, const Arguments& flags = {}) {
    return run_snug(Arguments{"recommend", "-o", "json", "--usage", path} + flags);
  }

  TempFolder folder;
  const std::string api = rows("shop", "api", "api-1", 200, 300);
};

TEST_F(UsageFileTest, SizesEachContainerWithNoCluster) {
  const std::string text = kHeader + api + rows("shop", "api", "api-2", 50, 400) +
                           rows("bank", "new", "new-1", 10, 10, {kEnd - kHour, kEnd});
  const SnugResult plain = recommend(folder.write("usage.csv", text));
  EXPECT_EQ(plain.status, 0) << plain.errors;
  expect_sized_for(row(plain.json(), "api/app"), 200, 400);
  expect_no_number(row(plain.json(), "new/app"));
  expect_same_advice(plain.json(), recommend(folder.write_gzipped("usage.csv.gz", text)).json());
}

TEST_F(UsageFileTest, SeveralFilesMakeOneHistoryAndTheWindowCutsIt) {
  const std::string recent = folder.write("recent.csv", kHeader + api);
  const std::string old = folder.write(
      "old.csv",
      kHeader + rows("shop", "api", "api-0", 200, 500, {kEnd - 3 * kDay, kEnd - 2 * kDay}));
  const auto api_with = [&](const Arguments& flags) {
    return row(recommend(recent, Arguments{"--usage", old} + flags).json(), "api/app");
  };
  expect_sized_for(api_with({}), 200, 500);
  expect_sized_for(api_with({"--history", "1d"}), 200, 300);
  expect_sized_for(api_with({"--history", "1d", "--end", format_rfc3339(kEnd - 2 * kDay)}), 200,
                   500);
}

TEST_F(UsageFileTest, AColumnInAnotherUnitGivesNoNumber) {
  struct Columns {
    double millicores;
    double mebibytes;
  };
  // Millicores of a small and a large container, Ki, Mi, and bytes that were taken for Ki.
  for (const auto& [millicores, mebibytes] : {Columns{200e3, 300},
                                              {1500e3, 3000},
                                              {200, 300.0 / 1024},
                                              {200, 300 / kMi},
                                              {200, 300 * 1024}}) {
    const SnugResult result = recommend(
        folder.write("usage.csv", kHeader + rows("shop", "api", "api-1", millicores, mebibytes)));
    ASSERT_EQ(result.status, 0) << result.errors;
    expect_no_number(row(result.json(), "api/app"));
    EXPECT_THAT(result.output, testing::HasSubstr("Check that")) << millicores << " " << mebibytes;
  }
}

TEST_F(UsageFileTest, ASleeperAndAGiantAreNoWrongUnit) {
  const Doc result =
      recommend(folder.write("usage.csv", kHeader + api + rows("shop", "nap", "nap-1", 1, 0.25) +
                                              rows("shop", "db", "db-1", 60e3, 4e5)))
          .json();
  expect_sized_for(row(result, "api/app"), 200, 300);
  expect_sized_for(row(result, "db/app"), 60e3, 4e5);
  EXPECT_EQ(row(result, "nap/app")["basis"].text(), "history");
}

TEST_F(UsageFileTest, EachCommandSaysWhatSpanTheDataCovers) {
  const std::string usage = folder.write(
      "usage.csv", kHeader + rows("shop", "api", "api-1", 3000, 300, {kEnd - 9 * kDay, kEnd}));
  const std::string manifest =
      folder.write("api.yaml",
                   "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: api, namespace: shop}\n"
                   "spec: {" +
                       pod_template("api") + "}\n");
  for (const Arguments& command : {Arguments{"recommend", "-o", "markdown"},
                                   {"explain", "api", "-o", "markdown"},
                                   {"backtest", "-o", "markdown"},
                                   {"fix", "-o", "markdown"},
                                   {"snapshot", "--out", folder.path("saved.snug")}}) {
    const SnugResult result =
        run_snug(command + Arguments{"-f", manifest, "--usage", usage, "--history", "30d", "--end",
                                     std::to_string(kEnd + kDay)});
    EXPECT_THAT(result.output + result.errors,
                testing::ContainsRegex("2024-09-25 00:00.UTC.to.2024-10-04"))
        << command.front();
  }
}

TEST_F(UsageFileTest, ABrokenFileIsNamedWithItsLine) {
  for (const char* broken :
       {"soon,shop,api,api-1,app,0.2,1000", "1700000000,shop,api,api-1,app,x,1",
        "1700000000,shop,api,api-1,app,0.2,-5", "1700000000,shop,api"}) {
    SCOPED_TRACE(broken);
    const std::string path = folder.write(
        "usage.csv",
        fmt::format("{}1700000000,shop,api,api-1,app,0.2,1000\n{}\n", kHeader, broken));
    expect_refusal(recommend(path), {path + ":3"});
  }
}

TEST_F(UsageFileTest, AFileThatHoldsNoUsageIsRefused) {
  expect_refusal(recommend(folder.path("none.csv")), {"none.csv", "No such file"});
  expect_refusal(recommend(folder.write("empty.csv", "")), {"empty.csv"});
  expect_refusal(recommend(folder.write("header.csv", kHeader)), {"header.csv"});
  expect_refusal(recommend(folder.write("other.csv", "timestamp,pod\n1,a\n")),
                 {"other.csv", "cpu_cores"});
}

TEST_F(UsageFileTest, OnlyDataGoesToStandardOutput) {
  const std::string path = folder.write("usage.csv", kHeader + api);
  for (const char* format : {"table", "wide", "json", "yaml", "csv", "markdown"}) {
    const Arguments command = {"recommend", "--usage", path, "-o", format};
    const SnugResult printed = run_snug(command);
    EXPECT_EQ(printed.status, 0) << format << ": " << printed.errors;
    EXPECT_THAT(printed.output, testing::HasSubstr("api")) << format;
    EXPECT_THAT(printed.output, testing::Not(testing::HasSubstr("\x1b"))) << format;
    EXPECT_EQ(run_snug(command + Arguments{"--out", folder.path("out")}).output, "") << format;
    EXPECT_EQ(read_file(folder.path("out")), printed.output) << format;
  }
}

TEST_F(UsageFileTest, AWrongFlagIsNamed) {
  const std::string path = folder.write("usage.csv", kHeader + api);
  expect_refusal(recommend(path, {"--histroy", "7d"}), {"--histroy"});
  expect_refusal(recommend(path, {"--history", "soon"}), {"--history", "soon"});
  expect_refusal(recommend(path, {"--end", "yesterday"}), {"--end", "yesterday"});
  expect_refusal(run_snug({"recommend", "--usage", path, "-o", "jsno"}), {"jsno", "json"});
  expect_refusal(run_snug({"recomend"}), {"recomend", "recommend"});
  expect_refusal(run_snug({"recommend"}), {"kubeconfig"});
}

using UsageFileOnAClusterTest = LiveTest;

TEST_F(UsageFileOnAClusterTest, JoinsObjectsAndAgreesWithPrometheus) {
  const std::string pod = start_api();
  const TempFolder folder;
  const Doc result =
      recommend({"--usage", folder.write("usage.csv", kHeader + rows(space, "api", pod, 200, 300))})
          .json();
  EXPECT_EQ(number_at(row(result, "api/app"), "current.cpu_request_millicores"), 2000);
  expect_same_advice(result, advice_for(steady_usage(pod, 200, 300)));
}

}  // namespace snug::testbed::usage_file_test
