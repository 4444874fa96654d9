// The engine called as a service would call it: many times in one process.

#include <gmock/gmock.h>

#include <future>

#include "base/http/retry_budget.h"
#include "base/json.h"
#include "engine/analysis.h"
#include "report/reports.h"
#include "store_fixture.h"

namespace snug::testbed::engine_test {

using testing::Contains;

struct Asked {
  Timestamp clock = 0;
  std::string strategy;
};

// Quiet until four hours before kEnd, and busy from then on.
const Asked kEarly{kEnd - 4 * kHour, "safe"};
const Asked kLate{kEnd, "krr"};

class Engine : public StoreTest {
 protected:
  void SetUp() override {
    StoreTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    const auto step = [](double low, double high) {
      return [=](Timestamp time) { return time <= kEarly.clock ? low : high; };
    };
    prometheus.emplace(cadvisor_series({.space = "shop",
                                        .pod = kPod,
                                        .container = "app",
                                        .window = {kEnd - kDay, kEnd},
                                        .cores = step(0.1, 3),
                                        .bytes = step(200 * kMi, 6000 * kMi)}));
  }

  Dataset load_at(Timestamp clock, std::vector<std::string>& activities) const {
    const Env env{.now = [clock] { return clock; },
                  .retries = std::make_shared<RetryBudget>(),
                  .progress =
                      [&](const Progress& progress) {
                        activities.push_back(progress.activity);
                        return nullptr;
                      }};
    Warnings warnings;
    return load({.manifests = ManifestOptions{.paths = {folder.path("api.yaml")}},
                 .prometheus = Endpoint{"Prometheus", *parse_url(prometheus->url(), "http")},
                 .history = kDay},
                env, warnings);
  }

  static std::string in_process(const Dataset& data, const std::string& strategy) {
    Warnings warnings;
    const Config config{.jobs = {Job::kRecommend}, .policy = {.sizing = {.strategy = strategy}}};
    return result_in(report_of(analyze(data, config, warnings), ReportShape::kDocument).document);
  }

  std::string in_own_process(const Asked& asked) const {
    return result_in(
        run(prometheus->url(), {"--end", std::to_string(asked.clock), "--strategy", asked.strategy})
            .json());
  }

  static std::string result_in(const Doc& document) {
    std::string text;
    for (const char* key : {"window", "data_span", "containers", "totals", "cost"}) {
      text += compact(parse_json(compact(document[key]), key)) + "\n";
    }
    return text;
  }

  std::optional<Prometheus> prometheus;
};

TEST_F(Engine, TwoAnalysesInOneProcessGiveWhatTwoProcessesGive) {
  const std::string early = in_own_process(kEarly);
  const std::string late = in_own_process(kLate);
  ASSERT_NE(early, late);

  const auto whole_run = [&](const Asked& asked) {
    std::vector<std::string> activities;
    const Dataset data = load_at(asked.clock, activities);
    EXPECT_EQ(data.state->read_at, asked.clock);
    EXPECT_THAT(activities, Contains("Reading history").Times(1));
    return in_process(data, asked.strategy);
  };
  EXPECT_EQ(whole_run(kEarly), early);
  EXPECT_EQ(whole_run(kLate), late);

  auto beside = std::async(std::launch::async, whole_run, kLate);
  EXPECT_EQ(whole_run(kEarly), early);
  EXPECT_EQ(beside.get(), late);
}

TEST_F(Engine, OneDatasetServesManyAnalysesAfterItsServerIsGone) {
  const std::string krr = in_own_process(kLate);
  const std::string safe = in_own_process({kLate.clock, "safe"});
  ASSERT_NE(krr, safe);

  std::vector<std::string> activities;
  const Dataset data = load_at(kLate.clock, activities);
  prometheus.reset();
  EXPECT_EQ(in_process(data, "krr"), krr);
  EXPECT_EQ(in_process(data, "safe"), safe);
  EXPECT_EQ(in_process(data, "krr"), krr);
}

}  // namespace snug::testbed::engine_test
