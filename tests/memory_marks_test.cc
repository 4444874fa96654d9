// Memory that the working set's samples miss or overstate. The series are generated, with the
// proportions that a real kubelet reports.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "live_fixture.h"
#include "support/stand_in.h"
#include "support/temp_folder.h"
#include "support/victoria_metrics.h"

namespace snug::testbed::memory_marks_test {

using testing::HasSubstr;
using testing::Not;

// It ends between two round times.
constexpr Window kWeek = {kEnd - 7 * kDay, kEnd + 7 * kMinute};
constexpr Seconds kScrape = 7 * kMinute;
constexpr const char* kTmpfs =
    "volumes: [{name: data, emptyDir: {medium: Memory}}], containers: [{volumeMounts: [{name: "
    "data, mountPath: /data}], ";

Curve from(Timestamp change, double before, double after) {
  return [=](Timestamp time) { return time < change ? before : after; };
}

// One Deployment. Amounts are in Mi, and a curve that is left out is not scraped.
struct App {
  std::string name;
  int limit = 128;
  Curve working_set;
  Curve high_water;
  Curve cache;
  Curve rss;
  Curve active_file;
  Curve pod_working_set;
  Curve pod_active_file;
  std::string spec = "containers: [{";

  std::string yaml() const {
    return fmt::format(
        "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {}, namespace: shop}}\n"
        "spec: {{template: {{spec: {{{}name: app, image: app, resources: {{requests: {{cpu: 1, "
        "memory: {}Mi}}, limits: {{memory: {}Mi}}}}}}]}}}}}}\n",
        name, spec, limit, limit);
  }

  History history() const {
    History all;
    const auto add = [&](const char* metric, const Curve& curve, const char* container) {
      if (!curve) return;
      History both = cadvisor_series({.space = "shop",
                                      .pod = name + "-7d9f8b6c5d-x2k4p",
                                      .container = container,
                                      .window = kWeek,
                                      .cores = steady(0.1),
                                      .bytes = [&](Timestamp time) { return curve(time) * kMi; },
                                      .interval = kScrape});
      if (all.empty()) all.push_back(both[0]);
      both[1].labels["__name__"] = std::string("container_memory_") + metric;
      all.push_back(both[1]);
    };
    add("working_set_bytes", working_set, "app");
    add("max_usage_bytes", high_water, "app");
    add("cache", cache, "app");
    add("rss", rss, "app");
    add("total_active_file_bytes", active_file, "app");
    add("working_set_bytes", pod_working_set, "");
    add("total_active_file_bytes", pod_active_file, "");
    return all;
  }
};

const std::vector<App>& apps() {
  const Timestamp midweek = kEnd - 3 * kDay;
  static const std::vector<App> all{
      {"steady", 1024, steady(100), steady(104), steady(0), steady(100), steady(0), steady(101)},
      {"spiking", 512, steady(21), from(midweek, 22, 281), steady(0), steady(20)},
      {"mark-alone", 512, steady(21), steady(281)},
      {"early-spike", 1024, steady(100), steady(500), from(midweek, 0, 350), steady(100)},
      {"late-spike", 128, steady(21), from(kWeek.end, 22, 125), steady(0)},
      {"forking", 64, steady(11), steady(64), steady(0), steady(10)},
      {"no-mark", 1024, steady(100), steady(0), steady(0)},
      {"writer", 512, steady(10), from(midweek, 11, 512), from(midweek, 0, 501), steady(10)},
      {"temp-files", 2048, steady(130), steady(1757), steady(122), steady(8)},
      {"writer-alone", 512, steady(10), steady(512)},
      {"reader", 64, steady(61), steady(63), steady(50), steady(10), steady(50)},
      {"old-reader", 64, steady(61), steady(63), steady(50), steady(10)},
      {"tmpfs", 64, steady(61), steady(62), steady(50), steady(10), steady(0)},
      {"late-tmpfs", 64, from(kWeek.end, 11, 61), {}, steady(50), steady(10), steady(0)},
      {"old-tmpfs", 64, steady(61), steady(62), steady(50), steady(10), {}, {}, {}, kTmpfs},
      {"filled", 512, steady(10), steady(11), steady(0), steady(10), steady(0), steady(291)},
      {"full-pod", 96, steady(10), {}, {}, {}, {}, steady(91)},
      {"downloaded", 512, steady(10), {}, {}, {}, steady(0), steady(291), steady(280)},
  };
  return all;
}

History all_history() {
  History all;
  for (const App& app : apps()) all = all + app.history();
  return all;
}

// In Mi.
double suggested(const Doc& result, const std::string& app, const std::string& what) {
  return number_at(row(result, app + "/app"), "suggested.memory_" + what + "_bytes") / kMi;
}

std::string reasons(const Doc& result, const std::string& app) {
  return to_json(row(result, app + "/app")["reasons"]);
}

class MemoryMarksTest : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("prometheus");
    store.emplace(all_history());
    std::string objects;
    for (const App& app : apps()) objects += app.yaml();
    manifest = folder.write("apps.yaml", objects);
  }

  SnugResult run(const std::string& url, const Arguments& flags) const {
    return run_snug(Arguments{"recommend", "-o", "json", "-f", manifest, "--history", "8d", "--end",
                              std::to_string(kWeek.end), "--prometheus", url} +
                    flags);
  }

  Doc advice(const std::string& memory_limit) const {
    const SnugResult result = run(store->url(), {"--memory-limit", memory_limit});
    EXPECT_EQ(result.status, 0) << result.errors;
    return result.json();
  }

  std::optional<Prometheus> store;
  TempFolder folder;
  std::string manifest;
};

TEST_F(MemoryMarksTest, ALoweredLimitStaysAboveTheMarkLessPageCache) {
  const Doc result = advice("headroom");
  for (const char* app : {"spiking", "mark-alone"}) {
    EXPECT_GT(suggested(result, app, "limit"), 281) << app;
    EXPECT_LT(suggested(result, app, "request"), 32) << app;
    EXPECT_THAT(reasons(result, app), HasSubstr("saw it reach 281Mi"));
  }
  EXPECT_EQ(number_at(row(result, "spiking/app"), "usage.memory_high_water_bytes"), 281 * kMi);
  EXPECT_GT(suggested(result, "early-spike", "limit"), 500) << "Later cache explains no spike.";
  EXPECT_LT(suggested(result, "writer", "limit"), 64);
  EXPECT_EQ(suggested(result, "writer-alone", "limit"), 512) << "It may be cache, or may not.";
  EXPECT_EQ(suggested(result, "temp-files", "limit"), 2048);
  EXPECT_LT(suggested(result, "temp-files", "request"), 160);
  EXPECT_LT(suggested(result, "steady", "limit"), 300);
  EXPECT_LT(suggested(result, "no-mark", "limit"), 300);
  EXPECT_TRUE(row(result, "no-mark/app").at_path("usage.memory_high_water_bytes").is_null());
}

TEST_F(MemoryMarksTest, OnlyWhatTheKernelCannotFreeRaisesALimit) {
  const Doc result = advice("keep");
  const std::vector<std::string> too_low{"late-spike", "forking",   "tmpfs",
                                         "late-tmpfs", "old-tmpfs", "full-pod"};
  for (const App& app : apps()) {
    SCOPED_TRACE(app.name + reasons(result, app.name));
    const bool rises = has(too_low, app.name);
    EXPECT_EQ(row(result, app.name + "/app")["danger"].is_true(), rises);
    if (rises) {
      EXPECT_GT(suggested(result, app.name, "limit"), app.limit * 1.2);
    } else {
      EXPECT_EQ(suggested(result, app.name, "limit"), app.limit);
    }
  }
  for (const char* app : {"reader", "old-reader"}) {
    EXPECT_THAT(reasons(result, app), HasSubstr("was page cache"));
    EXPECT_GE(suggested(result, app, "request"), 61) << "Eviction goes by the working set.";
    EXPECT_LE(suggested(advice("headroom"), app, "limit"), 64);
  }
}

TEST_F(MemoryMarksTest, WhatOnlyThePodShowsCountsUnlessItIsPageCache) {
  const Doc result = advice("headroom");
  EXPECT_THAT(suggested(result, "filled", "request"),
              testing::AllOf(testing::Ge(291), testing::Le(330)));
  EXPECT_GT(suggested(result, "filled", "limit"), 350);
  EXPECT_THAT(reasons(result, "filled"), HasSubstr("Its pod holds 281Mi"));
  EXPECT_LT(suggested(result, "downloaded", "request"), 32);
  EXPECT_THAT(reasons(result, "steady"), Not(HasSubstr("pod holds")));
}

TEST_F(MemoryMarksTest, EachPathVictoriaMetricsAndASnapshotAgree) {
  SKIP_WITHOUT("victoria-metrics");
  const Doc expected = advice("headroom");
  for (const char* path : {"samples", "query"}) {
    expect_same_advice(
        expected, run(store->url(), {"--memory-limit", "headroom", "--read-path", path}).json());
  }
  const VictoriaMetrics victoria(all_history());
  expect_same_advice(expected, run(victoria.url(), {"--memory-limit", "headroom"}).json());

  const std::string file = folder.path("saved.snug");
  const SnugResult saved =
      run_snug({"snapshot", "-f", manifest, "--history", "8d", "--end", std::to_string(kWeek.end),
                "--prometheus", store->url(), "--out", file});
  ASSERT_EQ(saved.status, 0) << saved.errors;
  expect_same_advice(expected, run_snug({"recommend", "--snapshot", file, "--memory-limit",
                                         "headroom", "-o", "json"})
                                   .json());
}

TEST_F(MemoryMarksTest, ShortReadsIntoAStoreFindNoNeedThatOneReadDoesNot) {
  const Arguments stored{"--store", folder.path("store")};
  for (const Seconds left : {6 * kDay, 3 * kDay, 2 * kDay, kDay, 5 * kHour, kHour, 10 * kMinute}) {
    const Arguments until{"--end", std::to_string(kWeek.end - left)};
    ASSERT_EQ(run(store->url(), stored + until).status, 0);
  }
  expect_same_advice(advice("keep"), run(store->url(), stored).json());
}

TEST_F(MemoryMarksTest, AMarkThatCannotBeReadHoldsMemoryAndNotCpu) {
  const StandIn refusing([&](const SeenRequest& request) {
    return contains(request.parameter("query"), "max_usage")
               ? StandInReply{400, R"({"status":"error","error":"blocked"})"}
               : forward(request, store->url());
  });
  const SnugResult result =
      run(refusing.url(), {"--memory-limit", "headroom", "--read-path", "query"});
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.errors, HasSubstr("high-water marks of memory could not be read"));
  const Doc json = result.json();
  EXPECT_EQ(suggested(json, "spiking", "request"), 512);
  EXPECT_EQ(suggested(json, "spiking", "limit"), 512);
  EXPECT_LT(number_at(row(json, "spiking/app"), "suggested.cpu_request_millicores"), 150);
}

TEST_F(MemoryMarksTest, AnOrdinaryPodCostsTwoMoreReads) {
  const auto reads_of = [&](const Prometheus& server) {
    const StandIn proxy([&](const SeenRequest& seen) { return forward(seen, server.url()); });
    EXPECT_EQ(run(proxy.url(), {}).status, 0);
    return std::ranges::count(proxy.requests(), "/api/v1/read", &SeenRequest::path);
  };
  // The first finds the series that marks a reply's end.
  EXPECT_EQ(reads_of(Prometheus(App{"steady", 1024, steady(100)}.history())), 2);
  EXPECT_EQ(reads_of(Prometheus(apps().front().history())), 4);
}

}  // namespace snug::testbed::memory_marks_test
