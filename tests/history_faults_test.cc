// Every fault, on every read path, in front of the real servers.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <functional>
#include <map>

#include "base/json.h"
#include "base/text.h"
#include "fault_fixture.h"
#include "support/victoria_metrics.h"

namespace snug::testbed::history_faults_test {

constexpr Window kHours = {kEnd - 6 * kHour, kEnd};
constexpr const char* kKilledPod = "api-7d9f8b6c5d-x2k4p";
constexpr const char* kThrottledPod = "api-7d9f8b6c5d-z9m6q";

Series series_of(const char* metric, const char* pod, const Curve& curve, Labels labels = {}) {
  labels.insert({{"__name__", metric}, {"namespace", "shop"}, {"pod", pod}, {"container", "app"}});
  Series series = gauge_series(std::move(labels), kHours, 0);
  for (Sample& sample : series.samples) sample.value = curve(sample.time_ms / 1000);
  return series;
}

// Each kind of series changes the row of "api", so none can go missing unnoticed.
History telling_history() {
  const auto usage = [](const char* space, const char* pod, double cores, double mebibytes) {
    return cadvisor_series({space, pod, "app", kHours, steady(cores), steady(mebibytes * kMi)});
  };
  const auto rising = [](double rate) {
    return [rate](Timestamp at) { return rate * static_cast<double>(at - kHours.start); };
  };
  const auto killed = [](Timestamp at) { return at >= kEnd - 3 * kHour ? 1.0 : 0.0; };
  return usage("calm", "web-7d9f8b6c5d-x2k4p", 0.05, 60) + usage("shop", kKilledPod, 0.1, 180) +
         usage("shop", kThrottledPod, 0.3, 120) + usage("shop", "zebra", 0.2, 240) +
         owner_series("shop", {{"Pod", "zebra"}, {"ReplicaSet", "z"}, {"Deployment", "api"}},
                      kHours) +
         History{series_of("container_cpu_cfs_periods_total", kThrottledPod, rising(10)),
                 series_of("container_cpu_cfs_throttled_periods_total", kThrottledPod, rising(3)),
                 series_of("kube_pod_container_status_last_terminated_reason", kKilledPod, killed,
                           {{"reason", "OOMKilled"}}),
                 series_of("kube_pod_container_status_restarts_total", kKilledPod,
                           [&](Timestamp at) { return killed(at) + killed(at - 2 * kHour); }),
                 series_of("kube_pod_container_resource_limits", kKilledPod, steady(512 * kMi),
                           {{"resource", "memory"}})};
}

std::vector<Fault> faults_named(const std::vector<std::string>& names) {
  std::vector<Fault> faults;
  for (const std::string& name : names) faults.push_back(fault_named(name));
  return faults;
}

class HistoryFaultsTest : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("prometheus");
    SKIP_WITHOUT("victoria-metrics");
  }

  Arguments arguments(const std::string& url, const std::string& path) const {
    return {"recommend", "-o", "json",        "-f", manifests_,     "--end", std::to_string(kEnd),
            "--history", "6h", "--read-path", path, "--prometheus", url};
  }

  // Aims at the requests to `endpoint` that mention `text`.
  FaultCase aimed(const std::string& origin, const std::string& path, const std::string& endpoint,
                  const std::string& text) {
    auto [clean, is_new] = clean_.try_emplace(path);
    if (is_new) {
      clean->second = run_snug(arguments(origin, path)).json();
      const Doc api = row(clean->second, "api/app");
      EXPECT_EQ(number_at(api, "usage.memory_max_bytes"), 240 * kMi) << path;
      EXPECT_THAT(to_json(api), testing::HasSubstr("OOM-killed 2 times")) << path;
      EXPECT_THAT(to_json(api), testing::HasSubstr("30% of periods")) << path;
    }
    return {.where = fmt::format("{} path, {} of {}", path, endpoint, text),
            .plan = {.origin = origin,
                     .aim =
                         [=](const SeenRequest& request) {
                           return request.path.ends_with(endpoint) && mentions(request, text);
                         }},
            .arguments = [=, this](const std::string& url) { return arguments(url, path); },
            .clean = &clean->second,
            .missing = "could not be read"};
  }

 private:
  static std::string deployment(const char* space, const char* name) {
    return fmt::format(
        "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {}, namespace: {}}}\n"
        "spec: {{{}, {}}}\n",
        name, space, pod_selector(name), pod_template(name));
  }

  TempFolder folder_;
  std::string manifests_ =
      folder_.write("all.yaml", deployment("shop", "api") + deployment("calm", "web"));
  std::map<std::string, Doc> clean_;
};

TEST_F(HistoryFaultsTest, EachEndsInTheRightAnswerOrSaysWhatIsMissing) {
  const Prometheus prometheus(telling_history());
  const VictoriaMetrics victoria(telling_history());
  const struct {
    std::string origin;
    const char* path;
    const char* endpoint;
    bool has_checksums = false;
  } paths[] = {
      {prometheus.url(), "stream", "/read", true},
      {prometheus.url(), "samples", "/read"},
      {victoria.url(), "export", "/export"},
      {prometheus.url(), "query", "/query"},
  };
  const auto some = faults_named({"500", "ended between frames"});
  std::vector<FaultCase> cases;
  for (const auto& one : paths) {
    std::vector<Fault> faults = all_faults();
    if (!one.has_checksums) std::erase_if(faults, std::mem_fn(&Fault::needs_checksums));
    cases = cases + with_faults(aimed(one.origin, one.path, one.endpoint, "shop"), faults);
  }
  for (const auto& one : paths) {
    for (const char* signal : {"throttled", "restarts_total"}) {
      cases = cases + with_faults(aimed(one.origin, one.path, one.endpoint, signal), some);
    }
  }
  // The first request, the probe for throttling, the discovery, the owners, and a free choice of
  // path.
  for (const auto& [endpoint, text] :
       {std::pair("/labels", ""), std::pair("/labels", "throttled"), std::pair("/series", "shop"),
        std::pair("/series", "kube_pod_owner"), std::pair("/read", "shop")}) {
    cases = cases + with_faults(aimed(prometheus.url(), "auto", endpoint, text),
                                some + faults_named({"login page"}));
  }
  expect_right_or_loud(cases);
}

}  // namespace snug::testbed::history_faults_test
