#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "base/doc.h"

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

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the implied comparison with 0 for a pointer.
  auto operator<=>(const PrometheusService&) const = default;
};

// Judges a Service by its name, labels and ports.
std::optional<PrometheusService> recognise_prometheus(const Doc& service);

}  // namespace snug
