#include "history/prometheus/metric_checks.h"

#include <algorithm>
#include <memory>

#include "base/os/progress.h"
#include "base/parallel.h"
#include "history/prometheus/clusters.h"
#include "history/prometheus/metric_span.h"
#include "history/prometheus/series_discovery.h"

namespace snug {
namespace {

constexpr std::size_t kChecksAtOnce = 4;

constexpr const char* kScrapeKubelets = "Have Prometheus scrape the kubelets' /metrics/cadvisor";
constexpr const char* kKeepThrottling =
    "Keep cAdvisor's CFS series in the scrape. Only containers with a CPU limit have them";
constexpr const char* kKeepMemoryDetail = "Keep this series of cAdvisor in the scrape";
constexpr const char* kInstallStateMetrics = "Install kube-state-metrics, and scrape it";

// Those with no next step exist only with a new kubelet, or while the cluster has such an object or
// event.
std::vector<MetricCheck> metrics_read() {
  std::vector<MetricCheck> all;
  const auto add = [&](const char* name, const char* loss, const char* next_step = "") {
    all.push_back({name, {.loss = loss, .next_step = next_step}});
  };
  for (const char* name : {kCpuMetric, kMemoryMetric}) {
    add(name, "there is no advice from history", kScrapeKubelets);
    all.back().found.required = true;
  }
  for (const char* name : {kCfsPeriodsMetric, kCfsThrottledMetric}) {
    add(name, "CPU throttling is unseen", kKeepThrottling);
  }
  add(kHighWaterMetric, "a memory spike between two scrapes is unseen", kKeepMemoryDetail);
  add(kCacheMetric, "the high-water mark includes page cache", kKeepMemoryDetail);
  add(kRssMetric, "page cache can look like a need for memory", kKeepMemoryDetail);
  add(kActiveFileMetric, "page cache cannot be told from tmpfs");
  constexpr const char* kByName = "deleted pods are joined by their names";
  add("kube_pod_owner", kByName, kInstallStateMetrics);
  add("kube_replicaset_owner", kByName, kInstallStateMetrics);
  add("kube_job_owner", kByName);
  add("kube_replicationcontroller_owner", kByName);
  for (const char* name : termination_metrics()) add(name, "past OOM kills are unseen");
  add("kube_pod_container_status_restarts_total", "repeated OOM kills count as one",
      kInstallStateMetrics);
  add("kube_pod_init_container_status_restarts_total",
      "repeated OOM kills of a native sidecar count as one");
  add("kube_pod_container_status_last_terminated_timestamp",
      "an OOM kill is dated by the scrape that showed it");
  add(kOomEventsMetric, "the OOM kill of a child process is unseen");
  constexpr const char* kNoLimit = "the limit at a past OOM kill is unknown";
  add("kube_pod_container_resource_limits", kNoLimit, kInstallStateMetrics);
  add("kube_pod_init_container_resource_limits", kNoLimit);
  return all;
}

void check_metric(const PrometheusApi& api, Window window, MetricCheck& check) {
  Availability& found = check.found;
  try {
    if (!api.label_names({check.name}, window).empty()) {
      check.span = find_span(api, check.name, window);
    }
    found.presence = check.span ? Presence::kThere : Presence::kAbsent;
  } catch (const Error& error) {
    const auto* refusal = dynamic_cast<const HttpError*>(&error);
    const bool denied = refusal != nullptr && refusal->status() == 403;
    found.presence = denied ? Presence::kForbidden : Presence::kFailed;
    found.failure = error.cause();
    found.next_step = denied ? "Ask for a login that may query it" : "Check the server's health";
  }
  if (!check.span) return;
  found.next_step.clear();
  check.may_be_older = check.span->start <= window.end - kFarthestLook;
}

void check_each(const PrometheusApi& api, Window window, MetricsCheckup& checkup) {
  checkup.server = api.describe();
  checkup.metrics = metrics_read();
  Progress progress(api.env().progress, "Checking metrics", "metrics", checkup.metrics.size());
  parallel_for(checkup.metrics.size(), kChecksAtOnce, [&](std::size_t index) {
    check_metric(api, window, checkup.metrics[index]);
    progress.advance(1);
  });
}

class NoSamples : public SeriesSink {
 public:
  bool begin_series(std::size_t /*selector*/, const Labels& /*labels*/) override { return true; }
  void add(std::span<const Sample> /*samples*/) override {}
};

// Only a read shows which path a server offers. This one is of a minute of one namespace.
void check_reading(MetricsServer& server, MetricsCheckup& checkup) {
  const Scheme scheme =
      server.schemes.likeliest(server.api.label_names({kMemoryMetric}, server.window));
  checkup.labels = scheme.text();

  const auto memory = std::ranges::find(checkup.metrics, kMemoryMetric, &MetricCheck::name);
  const Timestamp end = memory->span.value_or(server.window).end;
  NoSamples sink;
  server.reader.read({{{kMemoryMetric, {{scheme.ns, {"kube-system"}}}}}, {end - kMinute, end}},
                     sink);
  checkup.read_path = server.reader.description();
}

}  // namespace

void check_metrics(const std::vector<Endpoint>& candidates, const PrometheusOptions& options,
                   MetricsCheckup& checkup) {
  std::exception_ptr first_error;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    std::unique_ptr<MetricsServer> server;
    try {
      server = std::make_unique<MetricsServer>(candidates[index], options);
    } catch (const Error&) {
      if (!first_error) first_error = std::current_exception();
      continue;
    }
    checkup.candidate = index;
    check_each(server->api, options.window, checkup);
    check_reading(*server, checkup);
    return;
  }
  try {
    std::rethrow_exception(first_error);
  } catch (const Error& error) {
    // A server that answers may have the other metrics, though it has no usage.
    const auto* refusal = dynamic_cast<const HttpError*>(&error);
    if (refusal != nullptr && refusal->status() == 0) throw;
    PrometheusApi api(candidates.front());
    api.locate(kMemoryMetric, options.window);
    choose_cluster(api, options.selector, kMemoryMetric, options.window);
    check_each(api, options.window, checkup);
    throw;
  }
}

}  // namespace snug
