#include "measure.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "base/os/files.h"
#include "base/text.h"

namespace snug::testbed {
namespace {

using namespace std::chrono_literals;
using Duration = std::chrono::duration<double>;

constexpr double kIdleShareOfACore = 0.06;

double cpu_seconds(const Prometheus& prometheus) {
  return prometheus.own_metric("process_cpu_seconds_total");
}

bool stays_idle(const Prometheus& prometheus, Duration time) {
  const double before = cpu_seconds(prometheus);
  std::this_thread::sleep_for(time);
  return cpu_seconds(prometheus) - before <= kIdleShareOfACore * time.count();
}

}  // namespace

Cost measure_once(const Arguments& command) {
  const TempFolder folder;
  // A child's peak memory starts at its parent's, so a small program has to stand between.
  const Arguments timed = Arguments{"time", "-f", "%M", "-o", folder.path("peak")} + command;
  const auto started = std::chrono::steady_clock::now();
  Cost cost{.output = output_of(timed)};
  cost.seconds = Duration(std::chrono::steady_clock::now() - started).count();
  cost.peak_mebibytes = parse_number(trim(read_file(folder.path("peak")))).value_or(NAN) / 1024;
  return cost;
}

void print_cost_heading(const std::string& title) {
  fmt::print("{:<34}{:>10}{:>12}{:>20}\n", title, "wall, s", "peak, MiB", "Prometheus CPU, s");
}

void print_cost(const std::string& title, const Cost& cost) {
  fmt::print("{:<34}{:>10.2f}{:>12.0f}{:>20.2f}\n", title, cost.seconds, cost.peak_mebibytes,
             cost.prometheus_seconds);
}

void print_target(const char* what, double value, const char* relation, double target) {
  const bool met = relation == std::string("at least") ? value >= target : value <= target;
  fmt::print("{:<52}{:>7.1f}   {} {}: {}\n", what, value, relation, target, met ? "met" : "MISSED");
}

void print_time_heading(const std::string& subject, int runs) {
  fmt::print("{:<49}{:>10}\n", subject + "; median of " + count_of(runs, "run"), "wall, s");
}

void print_time(const std::string& title, double seconds) {
  fmt::print("{:<49}{:>10.3f}\n", title, seconds);
}

Cost time_program(const std::string& title, const Arguments& command, int runs) {
  std::vector<Cost> costs(runs);
  for (Cost& cost : costs) {
    const auto started = std::chrono::steady_clock::now();
    cost.output = output_of(command);
    cost.seconds = Duration(std::chrono::steady_clock::now() - started).count();
  }
  std::ranges::sort(costs, {}, &Cost::seconds);
  print_time(title, costs[runs / 2].seconds);
  return costs[runs / 2];
}

Cost measure(const Arguments& command, int runs, const Prometheus& prometheus) {
  std::vector<Cost> costs(runs);
  for (Cost& cost : costs) {
    wait_until("an idle Prometheus", [&] { return stays_idle(prometheus, 400ms); });
    const double cpu_before = cpu_seconds(prometheus);
    cost = measure_once(command);
    cost.prometheus_seconds = cpu_seconds(prometheus) - cpu_before;
  }
  Cost median = costs.back();
  for (const auto figure : {&Cost::seconds, &Cost::peak_mebibytes, &Cost::prometheus_seconds}) {
    std::ranges::sort(costs, {}, figure);
    median.*figure = costs[costs.size() / 2].*figure;
  }
  return median;
}

}  // namespace snug::testbed
