#include "fleet.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <random>

#include "base/json.h"
#include "base/progress.h"

namespace snug::testbed {
namespace {

constexpr int kPodsEach = 2;
constexpr int kWorkloadsPerNamespace = 20;
constexpr int kPodsPerNode = 40;
constexpr Seconds kSlice = 30 * kMinute;
constexpr int kMaxJitterMs = 1500;
constexpr double kPageBytes = 4096;

std::string deployment_yaml(const std::string& name) {
  return fmt::format(R"(---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {0}, labels: {{app: {0}}}}}
spec:
  replicas: {1}
  selector: {{matchLabels: {{app: {0}}}}}
  template:
    metadata: {{labels: {{app: {0}}}}}
    spec:
      containers:
        - name: {2}
          image: example.test/app:1
          ports: [{{name: http, containerPort: 8080}}]
          readinessProbe: {{httpGet: {{path: /ready, port: http}}}}
          resources: {{requests: {{cpu: 500m, memory: 1Gi}}, limits: {{memory: 2Gi}}}}
)",
                     name, kPodsEach, kFleetContainer);
}

std::string without_last_part(const std::string& name) { return name.substr(0, name.rfind('-')); }

// One pod's usage: a daily wave, noise and rare bursts, at cAdvisor's precision and uneven times.
class PodGenerator {
 public:
  PodGenerator(FleetWorkload& workload, const std::string& pod, unsigned seed)
      : workload_(workload),
        random_(seed),
        series_(cadvisor_series({workload.space, pod, kFleetContainer, {}, steady(0), steady(0)})),
        cores_(0.1 * std::exp(noise())),
        bytes_(250 * kMi * std::exp(0.6 * noise())) {}

  History scrape(Window slice) {
    for (Series& series : series_) series.samples.clear();
    for (Timestamp time = slice.start; time <= slice.end; time += kMinute) {
      const std::int64_t time_ms = time * 1000 + static_cast<int>(random_() % kMaxJitterMs);
      const double wave = std::sin(2 * std::numbers::pi * static_cast<double>(time % kDay) / kDay);
      const double burst = random_() % 200 == 0 ? 4 : 1;
      counter_ += kMinute * cores_ * (1 + 0.4 * wave) * std::exp(0.25 * noise()) * burst;
      drift_ = 0.98 * drift_ + 0.01 * noise();
      const double bytes =
          std::round(bytes_ * std::exp(0.05 * wave + drift_) / kPageBytes) * kPageBytes;
      series_[0].samples.push_back({time_ms, std::round(counter_ * 1e6) / 1e6});
      series_[1].samples.push_back({time_ms, bytes});
      workload_.memory_peak = std::max(workload_.memory_peak, bytes);
    }
    return series_;
  }

 private:
  double noise() { return normal_(random_); }

  FleetWorkload& workload_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  History series_;
  double cores_;
  double bytes_;
  double counter_ = 0;
  double drift_ = 0;
};

History state_series(const FleetWorkload& workload, Window slice) {
  const Named replica_set = {"ReplicaSet", without_last_part(workload.pods.at(0))};
  History history =
      owner_series(workload.space, {replica_set, {"Deployment", workload.name}}, slice);
  for (const auto& pod : workload.pods) {
    history = std::move(history) + owner_series(workload.space, {{"Pod", pod}, replica_set}, slice);
    history.push_back(gauge_series({{"__name__", "kube_pod_status_phase"},
                                    {"namespace", workload.space},
                                    {"pod", pod},
                                    {"phase", "Running"}},
                                   slice, 1));
  }
  return history;
}

}  // namespace

Fleet create_fleet(Cluster& cluster, int workloads, Window window) {
  std::vector<Node> nodes;
  for (int i = 0; i <= workloads * kPodsEach / kPodsPerNode; ++i) {
    nodes.push_back({fmt::format("node-{}", i), {{"agentpool", "user"}}});
  }
  cluster.add_nodes(nodes);

  Fleet fleet{window};
  Progress progress("Creating the fleet", "workloads", workloads);
  for (int first = 0; first < workloads; first += kWorkloadsPerNamespace) {
    const int count = std::min(kWorkloadsPerNamespace, workloads - first);
    const std::string space = cluster.new_namespace();
    std::string yaml;
    for (int i = 0; i < count; ++i) yaml += deployment_yaml(fmt::format("service-{}", first + i));
    cluster.apply(space, yaml);
    std::map<std::string, std::vector<std::string>> pods;
    for (const auto& pod : cluster.run_pods(space, count * kPodsEach)) {
      pods[without_last_part(without_last_part(pod))].push_back(pod);
    }
    for (const auto& [name, names] : pods) fleet.workloads.push_back({space, name, names});
    progress.advance(count);
  }
  return fleet;
}

void load_history(Fleet& fleet, Prometheus& prometheus) {
  std::vector<PodGenerator> generators;
  for (FleetWorkload& workload : fleet.workloads) {
    for (const auto& pod : workload.pods) generators.emplace_back(workload, pod, generators.size());
  }
  Progress progress("Loading history", "half hours",
                    (fleet.window.end - fleet.window.start) / kSlice);
  for (Timestamp start = fleet.window.start; start < fleet.window.end; start += kSlice) {
    const Window slice = {start, start + kSlice - 1};
    History history;
    for (PodGenerator& generator : generators)
      history = std::move(history) + generator.scrape(slice);
    for (const Series& series : history) fleet.usage_samples += series.samples.size();
    for (const FleetWorkload& workload : fleet.workloads) {
      history = std::move(history) + state_series(workload, slice);
    }
    prometheus.load(history);
    progress.advance(1);
  }
}

void check_result(const Fleet& fleet, const Doc& result) {
  std::map<std::string, double> peaks;
  for (const Doc& row : result["containers"]) {
    if (row["suggested"].is_null()) continue;
    peaks[row["workload"].text()] = row.at_path("usage.memory_max_bytes").number().value_or(0);
  }
  for (const FleetWorkload& workload : fleet.workloads) {
    if (peaks[workload.name] == workload.memory_peak) continue;
    throw std::runtime_error(fmt::format("snug sized {} for a peak of {} bytes, not {}",
                                         workload.name, peaks[workload.name],
                                         workload.memory_peak));
  }
}

std::string to_text(const Fleet& fleet) {
  Doc workloads = Doc::list();
  for (const auto& workload : fleet.workloads) {
    workloads.push(Doc::map({{"namespace", workload.space},
                             {"name", workload.name},
                             {"pods", Doc::list_of(workload.pods)}}));
  }
  return to_json(
      Doc::map({{"start", fleet.window.start}, {"end", fleet.window.end}, {"items", workloads}}));
}

Fleet fleet_from_text(const std::string& text) {
  const Doc doc = parse_json(text, "the fleet");
  Fleet fleet{{doc["start"].integer().value_or(0), doc["end"].integer().value_or(0)}};
  for (const Doc& item : doc["items"]) {
    fleet.workloads.push_back(
        {item["namespace"].text(), item["name"].text(), item["pods"].texts()});
  }
  return fleet;
}

}  // namespace snug::testbed
