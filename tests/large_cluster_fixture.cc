#include "large_cluster_fixture.h"

#include <fmt/format.h>

#include <random>

#include "base/os/files.h"
#include "cluster/snapshot/snapshot.h"
#include "support/programs.h"

namespace snug {
namespace {

constexpr Timestamp kEnd = 1'780'012'800;
constexpr int kMeasured = 8;  // The workloads in the usage file. The others copy their histories.

class Generator {
 public:
  explicit Generator(int containers) : nodes_(containers / 10) {
    for (int index = 0; index < containers / 2; ++index) {
      workloads_.push_back({fmt::format("team-{}", index % 97),
                            fmt::format("service-{}-{:x}", index, random_()), "Pod"});
    }
  }

  std::string objects() {
    std::string yaml;
    for (int node = 0; node < nodes_; ++node) {
      yaml += fmt::format(R"(--- {{apiVersion: v1, kind: Node, metadata: {{name: node-{}, labels: {{
  eks.amazonaws.com/nodegroup: main, node.kubernetes.io/instance-type: m6i.2xlarge}}}}, status: {{
  allocatable: {{cpu: 7910m, memory: 29Gi, pods: "58"}}, conditions: [{{type: Ready, status: "True"}}]}}}}
)",
                          node);
    }
    for (std::size_t index = 0; index < workloads_.size(); ++index) {
      yaml += fmt::format(
          R"(--- {{apiVersion: v1, kind: Pod, metadata: {{namespace: {}, name: {}}}, spec: {{
  nodeName: node-{}, containers: [{}, {}]}}, status: {{phase: Running}}}}
)",
          workloads_[index].ns, workloads_[index].name, index % nodes_, container("app"),
          container("proxy"));
    }
    return yaml;
  }

  std::string usage() {
    std::string csv = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
    for (int index = 0; index < kMeasured; ++index) {
      for (Timestamp time = kEnd - 14 * kDay; time <= kEnd; time += 5 * kMinute) {
        csv += fmt::format("{0},{1},{2},{2},app,{3:.3f},{4:.0f}\n", time, workloads_[index].ns,
                           workloads_[index].name, (index + 1) * 0.04 * (1 + noise()),
                           (index + 1) * 9e7 * (1 + noise() / 9));
      }
    }
    return csv;
  }

  void copy_histories(History& history) {
    std::vector<Summary> measured;
    for (const auto& [key, entry] : history.summaries) measured.push_back(*entry.load());
    history.summaries.clear();
    for (const WorkloadKey& workload : workloads_) {
      for (const char* name : {"app", "proxy"}) {
        Summary& summary = history.summaries[{workload, name}] = measured.at(random_() % kMeasured);
        for (Period& period : summary.periods) {
          period.cpu_peak *= noise();
          period.cpu_mean = period.cpu_peak * noise();
          period.memory_peak *= noise();
        }
      }
    }
  }

 private:
  float noise() { return static_cast<float>(random_() % 1000 + 1) / 1000; }

  // A CPU limit and no memory limit are two findings.
  std::string container(const char* name) {
    const auto millicores = 50 + random_() % 900;
    return fmt::format(
        "{{name: {0}, resources: {{requests: {{cpu: {1}m, memory: {2}Mi}}, limits: {{cpu: "
        "{1}m}}}}}}",
        name, millicores, 500 + random_() % 3000);
  }

  std::minstd_rand random_{1};  // NOLINT(bugprone-random-generator-seed): the same on every run.
  int nodes_;
  std::vector<WorkloadKey> workloads_;
};

}  // namespace

std::string write_large_snapshot(const TempFolder& folder, int containers) {
  Generator generator(containers);
  const std::string path = folder.path("measured.snug");
  output_of({built_path("snug"), "snapshot", "-f",
             folder.write("objects.yaml", generator.objects()), "--usage",
             folder.write("usage.csv", generator.usage()), "--out", path});
  Snapshot snapshot = decode_snapshot(read_file(path), path);
  generator.copy_histories(snapshot.history);
  return folder.write("large.snug", encode_snapshot(snapshot));
}

}  // namespace snug
