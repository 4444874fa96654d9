#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/doc.h"
#include "base/http/http.h"

namespace snug {

// Where installers put a metrics store, the likeliest first.
inline constexpr std::array<std::string_view, 10> kMonitoringNamespaces{"monitoring",
                                                                        "prometheus",
                                                                        "observability",
                                                                        "openshift-monitoring",
                                                                        "kube-prometheus-stack",
                                                                        "cattle-monitoring-system",
                                                                        "thanos",
                                                                        "mimir",
                                                                        "victoria-metrics",
                                                                        "kube-system"};

// A Service that seems to answer Prometheus's query API. The likelier sorts first.
struct PrometheusService {
  bool on_unusual_port = false;
  std::size_t product_rank = 0;
  std::size_t namespace_rank = 0;
  bool headless = false;
  std::string name;  // "monitoring/prometheus-k8s".
  std::string proxy_path;
  std::string ns;
  std::string address;  // Its URL from inside the cluster.

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the implied comparison with 0 for a pointer.
  auto operator<=>(const PrometheusService&) const = default;
};

// Judges a Service by its name, labels and ports.
std::optional<PrometheusService> recognise_prometheus(const Doc& service);

// Whether the API server refused. Any other answer is Prometheus's own, or says that it is down.
bool is_proxy_refusal(const HttpError& error);

// The ways to the first few Services, through the API server's proxy. A pod, whose namespace is
// `pod_namespace`, goes straight to one whose proxy it may not use, and sends no login. It does so
// only in its own and the usual namespaces: anyone can name a Service "prometheus", and would then
// see the queries and choose the history.
std::vector<Endpoint> ways_to_prometheus(const std::vector<PrometheusService>& services,
                                         const Endpoint& api_server,
                                         const std::optional<std::string>& pod_namespace);

}  // namespace snug
