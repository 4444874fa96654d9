#include "fleet.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/json.h"
#include "base/os/clock.h"
#include "base/os/progress_line.h"
#include "block.h"
#include "usage.h"

namespace snug::testbed {
namespace {

constexpr int kPodsEach = 2;
constexpr int kWorkloadsPerNamespace = 20;
constexpr int kPodsPerNode = 40;
// Of a Prometheus with its default settings. The last hours stay in its head.
constexpr Seconds kBlockSpans[] = {18 * kHour, 6 * kHour, 2 * kHour};
constexpr Seconds kShortestHead = kHour;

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

class FleetGenerator {
 public:
  explicit FleetGenerator(Fleet& fleet) : fleet_(fleet) {
    for (std::size_t pod = 0; pod < fleet.workloads.size() * kPodsEach; ++pod)
      pods_.emplace_back(pod);
    fleet.usage_samples = 0;
  }

  // Hands over one workload's series at a time. Slices must come in order.
  void scrape(Window slice, const std::function<void(History)>& on_workload) {
    auto generator = pods_.begin();
    for (FleetWorkload& workload : fleet_.workloads) {
      History history = state_series(workload, slice);
      for (const std::string& pod : workload.pods) {
        History usage =
            cadvisor_series({workload.space, pod, kFleetContainer, {}, steady(0), steady(0)});
        for (Series& series : usage) series.samples.clear();
        generator->scrape(slice, usage[0].samples, usage[1].samples);
        if (slice.start < fleet_.window.end) {
          workload.memory_peak = std::max(workload.memory_peak, generator->memory_peak());
        } else {
          for (Sample& one : usage[1].samples)
            one.value = std::min(one.value, workload.memory_peak);
        }
        ++generator;
        fleet_.usage_samples += usage[0].samples.size() + usage[1].samples.size();
        std::ranges::move(usage, std::back_inserter(history));
      }
      on_workload(std::move(history));
    }
  }

 private:
  Fleet& fleet_;
  std::vector<UsageGenerator> pods_;
};

}  // namespace

Window last_days(int days) {
  const Timestamp end = now() / kMinute * kMinute;
  return {end - days * kDay, end};
}

void grow_fleet(Fleet& fleet, Cluster& cluster, int workloads) {
  std::vector<Node> nodes;
  for (int i = 0; i <= workloads * kPodsEach / kPodsPerNode; ++i) {
    nodes.push_back({fmt::format("node-{}", i), {{"agentpool", "user"}}});
  }
  cluster.add_nodes(nodes);

  const auto held = static_cast<int>(fleet.workloads.size());
  Progress progress(show_progress_line, "Creating the fleet", "steps", 2 * (workloads - held));
  // The controllers work on one namespace while the next is applied.
  std::vector<std::pair<std::string, int>> spaces;
  for (int first = held; first < workloads; first += kWorkloadsPerNamespace) {
    const int count = std::min(kWorkloadsPerNamespace, workloads - first);
    std::string yaml;
    for (int i = 0; i < count; ++i) yaml += deployment_yaml(fmt::format("service-{}", first + i));
    cluster.apply(spaces.emplace_back(cluster.new_namespace(), count).first, yaml);
    progress.advance(count);
  }
  for (const auto& [space, count] : spaces) {
    std::map<std::string, std::vector<std::string>> pods;
    for (const auto& pod : cluster.run_pods(space, count * kPodsEach)) {
      pods[without_last_part(without_last_part(pod))].push_back(pod);
    }
    for (const auto& [name, names] : pods) fleet.workloads.push_back({space, name, names});
    progress.advance(count);
  }
}

FleetHistory::FleetHistory(Fleet& fleet, Seconds ahead) {
  FleetGenerator generator(fleet);
  Timestamp start = fleet.window.start;
  for (const Seconds span : kBlockSpans) {
    for (Timestamp end = (start / span + 1) * span; end <= fleet.window.end - kShortestHead;
         start = std::exchange(end, end + span)) {
      Block block({start, end});
      generator.scrape({start, end - 1}, [&](const History& history) { block.add(history); });
      block.write(storage_);
    }
  }
  prometheus_.emplace(History{}, Arguments{"--storage.tsdb.path=" + storage_.path()},
                      Prometheus::Storage::kAsUsual);
  for (const Timestamp until : {fleet.window.end, fleet.window.end + ahead}) {
    for (; start < until; start = std::min(start + kHour, until)) {
      History all;
      generator.scrape({start, std::min(start + kHour, until) - 1}, [&](History history) {
        std::ranges::move(history, std::back_inserter(all));
      });
      prometheus_->load(all);
    }
  }
}

Arguments snug_on(const Fleet& fleet, const std::string& kubeconfig, const std::string& prometheus,
                  const std::string& command, const std::string& format) {
  return Arguments{built_path("snug"), command, "-A", "-o", format} +
         Arguments{"--kubeconfig", kubeconfig, "--prometheus", prometheus} +
         Arguments{fmt::format("--history={}d", (fleet.window.end - fleet.window.start) / kDay),
                   fmt::format("--end={}", fleet.window.end)};
}

void check_result(const Fleet& fleet, std::string json) {
  std::map<std::string, double> peaks;
  parse_json_items(std::move(json), "snug's output", "containers", [&](const Doc& row) {
    if (row["suggested"].is_null()) return;
    peaks[row["workload"].text() + "/" + row["container"].text()] =
        row.at_path("usage.memory_max_bytes").number().value_or(0);
  });
  const auto expect = [&](const std::string& name, double peak) {
    if (peaks[name] == peak) return;
    throw std::runtime_error(
        fmt::format("snug sized {} for a peak of {} bytes, not {}", name, peaks[name], peak));
  };
  for (const FleetWorkload& workload : fleet.workloads) {
    expect(workload.name + "/" + kFleetContainer, workload.memory_peak);
    expect(workload.name + "/" + kFleetSidecar, workload.sidecar_peak);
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
