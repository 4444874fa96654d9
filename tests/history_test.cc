// Histories with known answers, each read on both paths from a real Prometheus.

#include <gmock/gmock.h>

#include "base/json.h"
#include "live_fixture.h"

namespace snug::testbed::history_test {

using testing::HasSubstr;

using HistoryTest = LiveTest;

// `usual`, but for the one sample at `moment`.
Curve spike(double usual, Timestamp moment, double peak) {
  return [=](Timestamp time) { return time == moment ? peak : usual; };
}

TEST_F(HistoryTest, CpuFollowsThePercentileAndMemoryThePeak) {
  ContainerRun run = steady_run(start_api(), 0, 0, {kEnd - 3 * kDay, kEnd});
  // Of every 100 minutes: 80 quiet, 18 busy and 2 frantic.
  run.cores = [](Timestamp time) {
    const auto minute = time / kMinute % 100;
    return minute < 80 ? 0.1 : minute < 98 ? 0.4 : 3.0;
  };
  run.bytes = spike(280 * kMi, kEnd - kDay, 300 * kMi);
  const Doc api = row(advice_for(cadvisor_series(run)), "api/app");
  expect_sized_for(api, 400, 300);
  EXPECT_NEAR(number_at(api, "usage.days"), 3, 0.05);
}

TEST_F(HistoryTest, NoRawSampleIsSteppedOver) {
  const std::string pod = start_api();
  // Each falls between the points of a 60 s grid, a 75 s grid or both, or on the window's edge.
  for (const Timestamp moment : {kEnd - kHour + 10, kEnd - kHour + 50, kEnd - kDay, kEnd}) {
    ContainerRun run = steady_run(pod, 100, 0);
    run.interval = 10;
    run.bytes = spike(100 * kMi, moment, 900 * kMi + 1);
    const Doc api = row(advice_for(cadvisor_series(run), {"--history", "1d"}), "api/app");
    EXPECT_EQ(number_at(api, "usage.memory_max_bytes"), 900 * kMi + 1) << kEnd - moment;
    EXPECT_GT(number_at(api, "provisional.memory_request_bytes"), 900 * kMi) << kEnd - moment;
  }
}

TEST_F(HistoryTest, SamplesOutsideTheWindowDoNotCount) {
  ContainerRun run = steady_run(start_api(), 100, 0, {kEnd - 2 * kDay, kEnd + kDay});
  run.bytes = [](Timestamp time) { return (time < kEnd - kDay || time > kEnd ? 900 : 100) * kMi; };
  expect_sized_for(row(advice_for(cadvisor_series(run), {"--history", "1d"}), "api/app"), 100, 100);
}

TEST_F(HistoryTest, TheBusiestReplicaSetsTheSize) {
  create_deployment("api", 3);
  const auto pods = cluster->run_pods(space, 3);
  const Doc api = row(advice_for(steady_usage(pods[0], 10, 100) + steady_usage(pods[1], 500, 100) +
                                 steady_usage(pods[2], 10, 400)),
                      "api/app");
  expect_sized_for(api, 500, 400);
  EXPECT_EQ(number_at(api, "replicas"), 3);
}

TEST_F(HistoryTest, AnIdleControllerIsToldVeryLittle) {
  const Doc api = row(advice_for(steady_usage(start_api(), 1, 14)), "api/app");
  EXPECT_LE(number_at(api, "provisional.cpu_request_millicores"), 10);
  EXPECT_LE(number_at(api, "provisional.memory_request_bytes"), 24 * kMi);
}

TEST_F(HistoryTest, SeriesThatOverlapAtARestartAreNotAddedUp) {
  const std::string pod = start_api();
  History history;
  for (Timestamp start = kLastDay.start; start < kEnd; start += 2 * kHour) {
    const Window window = {start, std::min(kEnd, start + 2 * kHour + 20 * kMinute)};
    history = history + steady_usage(pod, 200, 300, window);
  }
  expect_sized_for(row(advice_for(history), "api/app"), 200, 300);
}

TEST_F(HistoryTest, DuplicateScrapesChangeNothing) {
  const std::string pod = start_api();
  ContainerRun twin = steady_run(pod, 200, 300, {kLastDay.start + 17, kEnd});
  twin.interval = 30;
  twin.labels = {{"job", "cadvisor"}, {"metrics_path", ""}, {"prometheus_replica", "b"}};
  expect_sized_for(row(advice_for(steady_usage(pod, 200, 300) + cadvisor_series(twin)), "api/app"),
                   200, 300);
}

TEST_F(HistoryTest, PodLevelCgroupsChangeNothing) {
  const std::string pod = start_api();
  History history = steady_usage(pod, 200, 300);
  for (const char* container : {"", "POD"}) {
    ContainerRun total = steady_run(pod, 900, 900);
    total.container = container;
    history = history + cadvisor_series(total);
  }
  const Doc result = advice_for(history);
  EXPECT_THAT(row_names(result), testing::ElementsAre("api/app"));
  expect_sized_for(row(result, "api/app"), 200, 300);
}

TEST_F(HistoryTest, CounterResetsChangeNothing) {
  History history = steady_usage(start_api(), 200, 300);
  auto& counter = history[0].samples;
  for (std::size_t i = 0; i < counter.size(); ++i) counter[i].value = 0.2 * kMinute * (1 + i % 8);
  expect_sized_for(row(advice_for(history), "api/app"), 200, 300);
}

TEST_F(HistoryTest, StaleMarkersChangeNothing) {
  History history = steady_usage(start_api(), 200, 300);
  for (Series& series : history) {
    for (std::size_t i = 5; i < series.samples.size(); i += 10) {
      series.samples[i].value = kStaleMarker;
    }
  }
  expect_sized_for(row(advice_for(history), "api/app"), 200, 300);
}

TEST_F(HistoryTest, AGapIsNeitherIdleNorASpikeNorData) {
  const History history =
      without_samples_in(steady_usage(start_api(), 200, 300, {kEnd - 10 * kDay, kEnd}),
                         {kEnd - 10 * kDay + 6 * kHour, kEnd - 6 * kHour});
  const Doc api = row(advice_for(history), "api/app");
  expect_sized_for(api, 200, 300);
  EXPECT_NEAR(number_at(api, "usage.days"), 0.5, 0.05);
}

TEST_F(HistoryTest, ScrapesFiveMinutesApartAreEnough) {
  ContainerRun run = steady_run(start_api(), 200, 300);
  run.interval = 5 * kMinute;
  const Doc api = row(advice_for(cadvisor_series(run)), "api/app");
  expect_sized_for(api, 200, 300);
  EXPECT_NEAR(number_at(api, "usage.days"), 1, 0.05);
}

TEST_F(HistoryTest, UnderSixHoursGivesNoNumberAndSaysWhy) {
  for (const char* name : {"enough", "new", "unseen"}) create_deployment(name);
  const auto pods = cluster->run_pods(space, 3);
  const Doc result = advice_for(steady_usage(pods[0], 200, 300, {kEnd - 370 * kMinute, kEnd}) +
                                steady_usage(pods[1], 200, 300, {kEnd - 350 * kMinute, kEnd}));
  expect_sized_for(row(result, "enough/app"), 200, 300);
  expect_no_number(row(result, "new/app"));
  EXPECT_THAT(to_json(row(result, "new/app")["reasons"]), HasSubstr("6 hours"));
  expect_no_number(row(result, "unseen/app"));
  EXPECT_TRUE(row(result, "unseen/app")["usage"].is_null());
}

TEST_F(HistoryTest, AJobNeedsThreeRuns) {
  History history;
  for (const auto& [name, runs] : {std::pair{"thrice", 3}, std::pair{"twice", 2}}) {
    create("batch/v1", "CronJob", name,
           "schedule: '@daily', suspend: true, jobTemplate: {spec: {" +
               pod_template(name, std::string("restartPolicy: Never, ") + kOneContainer) + "}}");
    for (int day = 1; day <= runs; ++day) {
      const Timestamp start = kEnd - day * kDay;
      ContainerRun run = steady_run(name + ("-" + std::to_string(start / kMinute)) + "-x7k2p", 700,
                                    100 * day, {start, start + 20 * kMinute});
      run.ends_stale = true;
      history = history + cadvisor_series(run);
    }
  }
  const Doc result = advice_for(history);
  expect_sized_for(row(result, "thrice/app"), 700, 300);
  expect_no_number(row(result, "twice/app"));
}

TEST_F(HistoryTest, OwnerSeriesClaimDeletedPodsWhateverTheirNames) {
  const auto deleted = [&](const std::string& pod, const std::string& owner, double mebibytes) {
    return steady_usage(pod, 200, mebibytes, kDayBefore) +
           owner_series(space, {{"Pod", pod}, {"ReplicaSet", "of-" + pod}, {"Deployment", owner}},
                        kDayBefore);
  };
  const Doc result = advice_for(steady_usage(start_api(), 200, 300) + deleted("odd", "api", 500) +
                                deleted("api-6d4cf56db6-x7k2p", "stranger", 900));
  expect_sized_for(row(result, "api/app"), 200, 500);
}

TEST_F(HistoryTest, WithoutOwnerSeriesOnlyTheExactShapeOfANameCounts) {
  create_deployment("api");
  create_deployment("api-gateway");
  create("apps/v1", "StatefulSet", "db", pod_selector("db") + ", " + pod_template("db"));
  cluster->run_pods(space, 3);
  History history;
  for (const auto& [pod, mebibytes] : {std::pair{"api-6d4cf56db6-x7k2p", 100},
                                       {"api-gateway-7b9f8c6d5f-q4w8z", 200},
                                       {"db-7", 300},
                                       {"api-worker-5c8d7b9f6d-m2n4p", 900},
                                       {"api-migrate-x7k2p", 900},
                                       {"db-backup-0", 900}}) {
    history = history + steady_usage(pod, 200, mebibytes, kDayBefore);
  }
  const Doc result = advice_for(history);
  expect_sized_for(row(result, "api/app"), 200, 100);
  expect_sized_for(row(result, "api-gateway/app"), 200, 200);
  expect_sized_for(row(result, "db/app"), 200, 300);
}

TEST_F(HistoryTest, ANamesakeInAnotherNamespaceDoesNotCount) {
  const std::string pod = start_api();
  ContainerRun namesake = steady_run(pod, 900, 900);
  namesake.space += "0";
  expect_sized_for(
      row(advice_for(steady_usage(pod, 200, 300) + cadvisor_series(namesake)), "api/app"), 200,
      300);
}

TEST_F(HistoryTest, FindsAndNamesTheOldLabels) {
  const History history =
      with_label_renamed(with_label_renamed(steady_usage(start_api(), 200, 300), "pod", "pod_name"),
                         "container", "container_name");
  const Doc result = advice_for(history);
  expect_sized_for(row(result, "api/app"), 200, 300);
  EXPECT_THAT(result["source"].text(), HasSubstr("pod_name"));
}

TEST_F(HistoryTest, PrefersExportedLabelsToThoseOfTheScrapeTarget) {
  const std::string pod = start_api();
  ContainerRun run = steady_run("cadvisor-x7k2p", 200, 300);
  run.space = "monitoring";
  run.container = "cadvisor";
  run.labels = {
      {"exported_namespace", space}, {"exported_pod", pod}, {"exported_container", "app"}};
  const Doc result = advice_for(cadvisor_series(run));
  expect_sized_for(row(result, "api/app"), 200, 300);
  EXPECT_THAT(result["source"].text(), HasSubstr("exported_pod"));
}

TEST_F(HistoryTest, LabelNamesCanBeGiven) {
  const History history = with_label_renamed(steady_usage(start_api(), 200, 300), "pod", "k8s_pod");
  expect_sized_for(
      row(advice_for(history, {"--prometheus-labels", "namespace,k8s_pod,container"}), "api/app"),
      200, 300);
}

}  // namespace snug::testbed::history_test
