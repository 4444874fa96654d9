// Where usage alone misleads: kills, throttling and autoscalers, on real servers.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/json.h"
#include "base/os/clock.h"
#include "live_fixture.h"

namespace snug::testbed::signals_test {

using testing::HasSubstr;

constexpr const char* kLimitedTo256 =
    "containers: [{name: app, image: app, resources: {requests: {cpu: 1, memory: 128Mi}, "
    "limits: {memory: 256Mi}}}]";

class SignalsTest : public LiveTest {
 protected:
  Labels state_of(const std::string& metric, const std::string& pod, Labels more = {}) const {
    more.insert({{"__name__", metric}, {"namespace", space}, {"pod", pod}, {"container", "app"}});
    return more;
  }

  // Rolls the Deployment "api" out with the advice, and waits for the new pod.
  void apply(const Doc& api) {
    const Doc& next = api["suggested"];
    const std::string old_pod = cluster->wait_for_pods(space, 1).at(0);
    cluster->kubectl(
        {"-n", space, "set", "resources", "deployment/api",
         fmt::format("--requests=cpu={}m,memory={}", next["cpu_request_millicores"].text(),
                     next["memory_request_bytes"].text()),
         "--limits=memory=" + next["memory_limit_bytes"].text()});
    cluster->run_pods(space, 2);
    cluster->kubectl({"-n", space, "rollout", "status", "deployment/api", "--timeout=60s"});
    // No kubelet is there to confirm that the old pod has stopped.
    cluster->kubectl({"-n", space, "delete", "pod", old_pod, "--force"});
  }

  static void expect_no_change(const Doc& api) {
    EXPECT_EQ(to_json(api["suggested"]), to_json(api["current"]));
  }
};

TEST_F(SignalsTest, AKillInPodStatusRaisesMemoryOnce) {
  create_deployment("api", 1, kLimitedTo256);
  const std::string pod = cluster->run_pods(space, 1).at(0);
  cluster->patch_pod_status(
      space, pod,
      "{containerStatuses: [{name: app, image: app, imageID: '', ready: true, restartCount: 1, "
      "lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]}");
  const Prometheus prometheus(steady_usage(pod, 100, 180));
  const Doc api = row(advice_from(prometheus.url()), "api/app");
  EXPECT_EQ(api["basis"].text(), "oom");
  EXPECT_GE(number_at(api, "suggested.memory_request_bytes"), 256 * kMi);
  EXPECT_GT(number_at(api, "suggested.memory_limit_bytes"),
            number_at(api, "suggested.memory_request_bytes"));
  apply(api);
  expect_no_change(row(advice_from(prometheus.url()), "api/app"));
}

TEST_F(SignalsTest, AResizeInPlaceAnswersTheKillBeforeItAndNotTheOneAfter) {
  create_deployment("api", 1, kLimitedTo256);
  const std::string pod = cluster->run_pods(space, 1).at(0);
  const Prometheus prometheus(steady_usage(pod, 100, 180));
  const auto limit_after_kill = [&](Timestamp at) {
    cluster->patch_pod_status(
        space, pod,
        fmt::format("{{containerStatuses: [{{name: app, image: app, imageID: '', ready: true, "
                    "restartCount: 1, lastState: {{terminated: {{reason: OOMKilled, exitCode: 137, "
                    "finishedAt: '{}'}}}}}}]}}",
                    format_rfc3339(at)));
    return number_at(row(advice_from(prometheus.url()), "api/app"), "suggested.memory_limit_bytes");
  };
  cluster->kubectl({"-n", space, "patch", "pod", pod, "--subresource=resize", "--patch",
                    "spec: {containers: [{name: app, resources: {limits: {memory: 400Mi}}}]}"});
  EXPECT_EQ(limit_after_kill(now() - kHour), 400 * kMi);
  EXPECT_GT(limit_after_kill(now() + kMinute), 600 * kMi);
}

TEST_F(SignalsTest, AnOldKillCountsOnceThroughScrapeGaps) {
  const std::string pod = start_api();
  const auto state = [&](const char* name, double value, const Labels& more = {}) {
    return gauge_series(state_of(std::string("kube_pod_container_status_") + name, pod, more),
                        kLastDay, value);
  };
  History states{state("last_terminated_reason", 1, {{"reason", "OOMKilled"}}),
                 state("last_terminated_timestamp", kEnd - 40 * kDay), state("restarts_total", 1)};
  for (const int hours : {4, 9, 15}) {
    states = without_samples_in(states, {kEnd - hours * kHour, kEnd - (hours - 1) * kHour});
  }
  const Doc api = row(advice_for(steady_usage(pod, 100, 180) + states), "api/app");
  ASSERT_EQ(api.at_path("evidence.oom_kills").children().size(), 1);
  EXPECT_EQ(api.at_path("evidence.oom_kills").children()[0]["at"].text(),
            format_rfc3339(kEnd - 40 * kDay));
}

TEST_F(SignalsTest, ANativeSidecarsKillsAndAKilledChildCount) {
  create_deployment("api", 1,
                    std::string(kLimitedTo256) +
                        ", initContainers: [{name: proxy, image: proxy, restartPolicy: Always, "
                        "resources: {limits: {memory: 64Mi}}}]");
  const std::string pod = cluster->run_pods(space, 1).at(0);
  const auto counter = [&](const char* metric, const char* container) {
    Series series = gauge_series(state_of(metric, pod, {{"container", container}}), kLastDay, 0);
    for (Sample& sample : series.samples) {
      const auto hours = std::max<Seconds>(sample.time_ms / 1000 - (kEnd - 3 * kHour), 0) / kHour;
      sample.value = static_cast<double>(hours);
    }
    return series;
  };
  const History signs{counter("container_oom_events_total", "app"),
                      counter("kube_pod_init_container_status_restarts_total", "proxy"),
                      gauge_series(state_of("kube_pod_init_container_status_last_terminated_reason",
                                            pod, {{"container", "proxy"}, {"reason", "OOMKilled"}}),
                                   {kEnd - 2 * kHour, kEnd}, 1)};
  const Doc advice = advice_for(steady_usage(pod, 100, 100) + signs);
  for (const char* name : {"api/app", "api/proxy"}) {
    const Doc own = row(advice, name);
    EXPECT_EQ(own.at_path("evidence.oom_kills").children().size(), 3) << name;
    EXPECT_GT(number_at(own, "suggested.memory_limit_bytes"),
              1.5 * number_at(own, "current.memory_limit_bytes"));
  }
}

TEST_F(SignalsTest, AnEvictionIsReadFromItsEvent) {
  const std::string pod = start_api();
  cluster->apply(space, fmt::format("{{apiVersion: v1, kind: Event, metadata: {{name: e}}, reason: "
                                    "Evicted, involvedObject: {{kind: Pod, namespace: {}, name: "
                                    "{}zzzzz}}, message: 'The node was low on resource: memory.'}}",
                                    space, pod.substr(0, pod.size() - 5)));
  const Doc api =
      row(advice_for(steady_usage(pod, 100, 180), {"--allow-short-history"}), "api/app");
  EXPECT_THAT(to_json(api["reasons"]), HasSubstr("evicted for lack of memory"));
  EXPECT_EQ(number_at(api, "suggested.memory_request_bytes"), 4096 * kMi);
  EXPECT_LT(number_at(api, "suggested.cpu_request_millicores"), 200);
}

TEST_F(SignalsTest, AKillInHistoryIsSizedFromTheLimitOfItsDay) {
  start_api();
  const std::string gone = "api-7d9f8b6c5d-x2k4p";
  const Window after_kill{kEnd - 5 * kHour, kEnd};
  const std::string restarts = "kube_pod_container_status_restarts_total";
  Series restarted = gauge_series(state_of(restarts, gone), kLastDay, 0);
  for (Sample& sample : restarted.samples) {
    sample.value =
        (sample.time_ms >= after_kill.start * 1000) + (sample.time_ms >= (kEnd - kHour) * 1000);
  }
  const History state{
      restarted,
      gauge_series(state_of("kube_pod_container_status_last_terminated_reason", gone,
                            {{"reason", "OOMKilled"}}),
                   after_kill, 1),
      gauge_series(state_of("kube_pod_container_resource_limits", gone, {{"resource", "memory"}}),
                   kLastDay, 256 * kMi)};
  const Doc api =
      row(advice_for(steady_usage(gone, 100, 180) + state, {"--allow-short-history"}), "api/app");
  EXPECT_EQ(api["basis"].text(), "oom");
  EXPECT_EQ(number_at(api, "suggested.memory_request_bytes"), 288 * kMi);
  EXPECT_THAT(to_json(api["reasons"]), HasSubstr("OOM-killed 2 times"));
}

TEST_F(SignalsTest, ThrottlingIsMeasuredAndKeepsTheRequest) {
  const std::string pod = start_api();
  const auto counter = [&](const char* metric, double per_second) {
    Series series = gauge_series(state_of(metric, pod), kLastDay, 0);
    for (Sample& sample : series.samples) {
      sample.value = per_second * (static_cast<double>(sample.time_ms) / 1000 - kLastDay.start);
    }
    return series;
  };
  const History periods{counter("container_cpu_cfs_periods_total", 10),
                        counter("container_cpu_cfs_throttled_periods_total", 3)};
  const Doc api = row(advice_for(steady_usage(pod, 100, 180) + periods), "api/app");
  EXPECT_THAT(to_json(api["reasons"]), HasSubstr("30% of periods"));
  EXPECT_EQ(number_at(api, "suggested.cpu_request_millicores"), 2000);
}

TEST_F(SignalsTest, UnderAnHpaASecondRunChangesNothing) {
  create_deployment("api", 1, kLimitedTo256);
  const auto autoscale = [&](const std::string& percent) {
    create("autoscaling/v1", "HorizontalPodAutoscaler", "api",
           "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}, maxReplicas: 9, "
           "targetCPUUtilizationPercentage: " +
               percent);
  };
  autoscale("60");
  const Prometheus prometheus(steady_usage(cluster->run_pods(space, 1).at(0), 480, 180));
  const Doc api = row(advice_from(prometheus.url()), "api/app");
  const Doc& target = api.at_path("hpa.suggested_cpu_target_percent");
  EXPECT_NEAR(*target.number() * number_at(api, "suggested.cpu_request_millicores"), 60 * 1000,
              600);
  apply(api);
  autoscale(target.text());
  const Doc again = row(advice_from(prometheus.url()), "api/app");
  expect_no_change(again);
  EXPECT_EQ(again.at_path("hpa.suggested_cpu_target_percent").text(), target.text());
}

}  // namespace snug::testbed::signals_test
