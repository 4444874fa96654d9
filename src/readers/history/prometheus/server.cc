#include "history/prometheus/server.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/parallel.h"
#include "base/text.h"
#include "history/prometheus/clusters.h"

namespace snug {

MetricsServer::MetricsServer(const Endpoint& endpoint, const PrometheusOptions& options,
                             Window probed)
    : window(options.window),
      schemes(options.label_names),
      api(endpoint),
      reader(api, options.read_path),
      marks(api, reader, window, options.known_until) {
  api.locate(kMemoryMetric, probed);
  choose_cluster(api, options.selector, kMemoryMetric, probed);
  constexpr std::array kProbed{kMemoryMetric, kCpuMetric, kCfsThrottledMetric, kOomEventsMetric};
  std::array<std::vector<std::string>, kProbed.size()> labels;
  parallel_for(kProbed.size(), kProbed.size(),
               [&](std::size_t i) { labels[i] = api.label_names({kProbed[i]}, probed); });

  std::vector<std::string> missing;
  for (const std::size_t i : {0, 1}) {
    if (labels[i].empty()) missing.emplace_back(kProbed[i]);
  }
  if (!missing.empty()) {
    throw NoUsageMetrics(
        fmt::format("{} has no {} between {} and {}", api.describe(), join(missing, " or "),
                    format_time(probed.start), format_time(probed.end)),
        "Have it scrape the kubelets' /metrics/cadvisor, name another server with "
        "--prometheus, or move the window with --end and --history");
  }
  if (!schemes.can_read(labels[0])) {
    throw Error(fmt::format("cannot tell which labels of {} in {} name the namespace, pod and "
                            "container; it has {}",
                            kMemoryMetric, api.describe(), excerpt(join(labels[0], ", "), 400)),
                "Name them with --prometheus-labels NAMESPACE,POD,CONTAINER");
  }
  namespace_labels = schemes.namespace_labels(labels[0]);
  // A collector that gives OpenTelemetry's names to one job may give them to kube-state-metrics.
  std::ranges::copy_if(namespace_labels, std::back_inserter(state_namespace_labels),
                       [](const std::string& label) { return label.starts_with("k8s"); });
  place_labels = place_labels_among(labels[0], api.narrowed({}).matchers);
  marks.probe(schemes.likeliest(labels[0]));
  has_throttling = !labels[2].empty();
  has_oom_events = !labels[3].empty();
}

namespace {

// Probing a long window costs the server far more, so that comes second.
std::unique_ptr<MetricsServer> server_with_usage(const Endpoint& endpoint,
                                                 const PrometheusOptions& options) {
  try {
    return std::make_unique<MetricsServer>(endpoint, options);
  } catch (const NoUsageMetrics&) {
    if (!options.whole || options.whole->start >= options.window.start) throw;
    return std::make_unique<MetricsServer>(endpoint, options, *options.whole);
  }
}

}  // namespace

std::pair<std::size_t, std::unique_ptr<MetricsServer>> first_with_usage(
    const std::vector<Endpoint>& candidates, const PrometheusOptions& options) {
  std::exception_ptr first_error;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    try {
      return {index, server_with_usage(candidates[index], options)};
    } catch (const Error&) {
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (first_error) std::rethrow_exception(first_error);
  throw Error("no Prometheus was found", "Name one with --prometheus URL");
}

}  // namespace snug
