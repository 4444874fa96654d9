#include "scale.h"

#include <fmt/format.h>

#include "base/text.h"
#include "giant.h"
#include "measure.h"
#include "service.h"

namespace snug::testbed {
namespace {

Cost report_fleet(Cluster& cluster, Fleet& fleet, int workloads, int runs) {
  grow_fleet(fleet, cluster, workloads);
  const FleetHistory history(fleet);
  const Arguments command = snug_on(fleet, cluster.kubeconfig(), history.prometheus().url());
  output_of(command);  // Warms the page cache.
  const Cost cost = measure(command, runs, history.prometheus());
  check_result(fleet, cost.output);
  print_cost(fmt::format("{} workloads, {:.1f}M samples", workloads, fleet.usage_samples / 1e6),
             cost);
  return cost;
}

struct ServedGiant {
  ServedGiant(int workloads, int dead_pods)
      : giant(workloads, dead_pods),
        title(fmt::format("{} pods in {}, {} dead", workloads * kGiantPodsEach,
                          count_of(workloads, "workload"), dead_pods)) {}

  const Giant giant;
  const std::string title;
  const StandIn api_server{api_server_of(giant), {}, kThreadsForWatches};
  const StandIn prometheus{prometheus_of(giant)};
  const TempFolder folder;
  const std::string kubeconfig = write_kubeconfig(folder, api_server.url());
};

double peak_on_giant(int workloads, int dead_pods, const std::string& command,
                     const std::string& format) {
  const ServedGiant served(workloads, dead_pods);
  const Fleet& fleet = served.giant.fleet;
  Cost cost =
      measure_once(snug_on(fleet, served.kubeconfig, served.prometheus.url(), command, format) +
                   Arguments{kPatience});
  if (format == "json") {
    check_result(fleet, std::move(cost.output));
  } else if (!contains(cost.output, fleet.workloads.front().name) ||
             !contains(cost.output, "</html>")) {
    throw std::runtime_error("the page is not whole");
  }
  fmt::print("{:<66}{:>10.1f}{:>12.0f}\n",
             fmt::format("{} -o {}: {}", command, format, served.title), cost.seconds,
             cost.peak_mebibytes);
  return cost.peak_mebibytes;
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
  fmt::print("{:<66}{:>10}{:>12}\n", "generated, and served by stand-ins", "wall, s", "peak, MiB");
  peak_on_giant(1, 0, "recommend", "json");
  const double peak = std::max({peak_on_giant(workloads, dead_pods, "recommend", "json"),
                                peak_on_giant(workloads, 0, "report", "json"),
                                peak_on_giant(workloads, 0, "report", "html")});
  print_target("snug's peak memory, MiB", peak, "at most", 1024);
}

void benchmark_giant_service(int workloads, int dead_pods) {
  const ServedGiant served(workloads, dead_pods);
  print_service_heading("serve: " + served.title);
  // It hardly rests, so each visit falls within a refresh.
  const MeasuredService service(served.giant.fleet, served.kubeconfig, served.prometheus.url(), 1);
  for (int number = 1; number <= 4; ++number) {
    service.wait_for_refresh(number);
    service.print_figures(fmt::format("after refresh {}", number));
    service.visit();
    service.print_figures("after a visit");
  }
  print_target("the service's peak memory, MiB", service.peak_mebibytes(), "at most", 1024);
}

}  // namespace snug::testbed
