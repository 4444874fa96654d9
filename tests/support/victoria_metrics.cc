#include "support/victoria_metrics.h"

#include "support/prometheus.h"

namespace snug::testbed {

VictoriaMetrics::VictoriaMetrics(const History& history, const Arguments& flags)
    : process_(Arguments{"victoria-metrics", "-storageDataPath=" + folder_.path("data"),
                         "-httpListenAddr=" + address_, "-retentionPeriod=50y",
                         "-memory.allowedBytes=200MB"} +
               flags) {
  process_.wait_until_ready([&] { return answers(url(), "/health"); });
  remote_write(url(), history);
  // New samples are otherwise out of sight for some seconds.
  download(url(), {"/internal/force_flush"});
}

}  // namespace snug::testbed
