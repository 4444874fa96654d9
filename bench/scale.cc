#include "scale.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "giant.h"
#include "measure.h"

namespace snug::testbed {
namespace {

Cost report_fleet(Cluster& cluster, Fleet& fleet, int workloads, int runs) {
  grow_fleet(fleet, cluster, workloads);
  const FleetHistory history(fleet);
  const Arguments command = recommend(fleet, cluster.kubeconfig(), history.prometheus().url());
  output_of(command);  // Warms the page cache.
  const Cost cost = measure(command, runs, history.prometheus());
  check_result(fleet, parse_json(cost.output, "snug's output"));
  print_cost(fmt::format("{} workloads, {:.1f}M samples", workloads, fleet.usage_samples / 1e6),
             cost);
  return cost;
}

Cost report_giant(int workloads, int dead_pods) {
  const Giant giant(workloads, dead_pods);
  const StandIn api_server(api_server_of(giant));
  const StandIn prometheus(prometheus_of(giant));
  const TempFolder folder;
  const std::string kubeconfig = folder.write("kubeconfig", fmt::format(R"(
current-context: giant
contexts: [{{name: giant, context: {{cluster: giant}}}}]
clusters: [{{name: giant, cluster: {{server: "{}"}}}}]
)",
                                                                        api_server.url()));
  const Cost cost = measure_once(recommend(giant.fleet, kubeconfig, prometheus.url()));
  check_result(giant.fleet, parse_json(cost.output, "snug's output"));
  fmt::print("{:<52}{:>10.1f}{:>12.0f}\n",
             fmt::format("{} pods in {}, {} dead", workloads * kGiantPodsEach,
                         count_of(workloads, "workload"), dead_pods),
             cost.seconds, cost.peak_mebibytes);
  return cost;
}

}  // namespace

void benchmark_tenfold(int workloads, int days, int runs) {
  Cluster cluster;
  Fleet fleet{last_days(days)};
  print_cost_heading(fmt::format("{}; median of {}", count_of(days, "day"), count_of(runs, "run")));
  const Cost small = report_fleet(cluster, fleet, workloads, runs);
  const Cost large = report_fleet(cluster, fleet, 10 * workloads, runs);
  print_target("the time at ten times the fleet, as a multiple", large.seconds / small.seconds,
               "at most", 12);
  print_target("the peak memory there, MiB", large.peak_mebibytes, "at most", 200);
}

void benchmark_giant(int workloads, int dead_pods) {
  fmt::print("{:<52}{:>10}{:>12}\n", "generated, and served by stand-ins", "wall, s", "peak, MiB");
  double peak = 0;
  for (const int size : {1, workloads}) {
    for (const int dead : {0, dead_pods}) {
      peak = std::max(peak, report_giant(size, dead).peak_mebibytes);
    }
  }
  print_target("snug's peak memory, MiB", peak, "at most", 1024);
}

}  // namespace snug::testbed
