#include "history/prometheus/metric_checks.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "base/os/progress.h"
#include "base/parallel.h"
#include "base/text.h"
#include "history/prometheus/api.h"
#include "history/prometheus/clusters.h"
#include "history/prometheus/series_discovery.h"

namespace snug {
namespace {

// The search for older samples ends this long before the window does.
constexpr Seconds kFarthestLook = 400 * kDay;

constexpr int kGridSteps = 14;
constexpr Seconds kLookback = 5 * kMinute;
constexpr Seconds kMostPoints = 10'000;  // Of one range query.

// Finds the time from a metric's oldest sample to its newest, to within a minute. It looks at
// single moments, which costs a large server little, and so it may miss a short stretch of samples
// beyond a gap.
class SpanSearch {
 public:
  SpanSearch(const PrometheusApi& api, const std::string& metric, Window window)
      : api_(api),
        query_("max(timestamp(" + api.promql(api.narrowed({metric})) + "))"),
        window_(window) {}

  // Nothing if it has none in the window. Throws Error.
  std::optional<Window> find() const {
    const auto oldest = first_along(window_.start, window_.end);
    if (!oldest) return scan();
    const auto newest = first_along(window_.end, window_.start);
    return Window{*oldest <= window_.start ? go_back(*oldest) : *oldest, newest.value_or(*oldest)};
  }

 private:
  Doc series_of(const std::string& path, QueryParameters parameters) const {
    parameters.emplace_back("query", query_);
    const Doc reply = api_.fetch_whole(path, parameters);
    const Doc& result = reply.at_path("data.result");
    return result.children().empty() ? Doc() : result.children().front();
  }

  static std::optional<Timestamp> time_in(const Doc& point) {
    if (point.children().size() != 2) return std::nullopt;
    const auto seconds = parse_number(point.children()[1].text());
    if (!seconds || *seconds < 0 || *seconds > 1e11) return std::nullopt;
    return static_cast<Timestamp>(*seconds);
  }

  // The time of the last sample that counts at that moment.
  std::optional<Timestamp> sample_at(Timestamp moment) const {
    return time_in(series_of("/api/v1/query", {{"time", std::to_string(moment)}})["value"]);
  }

  // The sample at the edge between a moment that has none and one that has `sample`.
  Timestamp edge(Timestamp without, Timestamp with, Timestamp sample) const {
    while (std::abs(with - without) > kMinute) {
      const Timestamp middle = (with + without) / 2;
      const auto found = sample_at(middle);
      (found ? with : without) = middle;
      sample = found.value_or(sample);
    }
    return sample;
  }

  std::optional<Timestamp> first_along(Timestamp from, Timestamp to) const {
    const auto moment = [&](int step) { return from + (to - from) * step / kGridSteps; };
    for (int step = 0; step <= kGridSteps; ++step) {
      if (const auto sample = sample_at(moment(step))) {
        return step == 0 ? *sample : edge(moment(step - 1), moment(step), *sample);
      }
    }
    return std::nullopt;
  }

  Timestamp go_back(Timestamp sample) const {
    const Timestamp farthest = std::max<Timestamp>(window_.end - kFarthestLook, 0);
    Timestamp with = window_.start;
    for (Seconds stride = kDay; with > farthest; stride *= 2) {
      const Timestamp earlier = std::max(with - stride, farthest);
      const auto found = sample_at(earlier);
      if (!found) return edge(earlier, with, sample);
      with = earlier;
      sample = *found;
    }
    return sample;
  }

  // A metric that every moment of the grid missed is rare, and so cheap to follow throughout.
  std::optional<Window> scan() const {
    const Seconds step = std::max(kLookback, (window_.end - window_.start) / kMostPoints);
    const Doc series = series_of("/api/v1/query_range", {{"start", std::to_string(window_.start)},
                                                         {"end", std::to_string(window_.end)},
                                                         {"step", std::to_string(step)}});
    const std::vector<Doc>& points = series["values"].children();
    if (points.empty()) return std::nullopt;
    const auto oldest = time_in(points.front());
    const auto newest = time_in(points.back());
    if (!oldest || !newest) return std::nullopt;
    return Window{edge(*oldest - step - 1, *oldest, *oldest), *newest};
  }

  const PrometheusApi& api_;
  std::string query_;
  Window window_;
};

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
  for (const char* name : kTerminationMetrics) add(name, "past OOM kills are unseen");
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
      check.span = SpanSearch(api, check.name, window).find();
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
  std::unique_ptr<MetricsServer> server;
  try {
    std::tie(checkup.candidate, server) = first_with_usage(candidates, options);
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
  check_each(server->api, options.window, checkup);
  check_reading(*server, checkup);
}

}  // namespace snug
