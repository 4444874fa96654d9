#include "manifests.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/json.h"
#include "base/text.h"
#include "measure.h"
#include "support/temp_folder.h"

namespace snug::testbed {
namespace {

constexpr int kWorkloadsInAFile = 10;

// One in ten has a finding: its sidecar has no resources.
std::string manifest_of(int index) {
  return fmt::format(R"(---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-{0}
  namespace: team-{1}
  labels:
    app: app-{0}
spec:
  replicas: 2
  selector:
    matchLabels:
      app: app-{0}
  template:
    metadata:
      labels:
        app: app-{0}
    spec:
      containers:
        - name: app
          image: registry.example.com/app:{0}
          ports:
            - containerPort: 8080
          env:
            - name: LOG_LEVEL
              value: info
          resources:
            requests:
              cpu: {2}m
              memory: 256Mi
            limits:
              memory: 256Mi
        - name: log
          image: registry.example.com/log:1
          resources: {3}
)",
                     index, index % 50, 100 + index % 400,
                     index % 10 == 0 ? "{}" : "{requests: {cpu: 10m}, limits: {memory: 32Mi}}");
}

void write_manifests(const TempFolder& folder, int workloads) {
  for (int first = 0; first < workloads; first += kWorkloadsInAFile) {
    std::string text;
    for (int index = first; index < std::min(workloads, first + kWorkloadsInAFile); ++index) {
      text += manifest_of(index);
    }
    folder.write(fmt::format("apps-{}.yaml", first), text);
  }
}

double time_check(const TempFolder& folder, int workloads, int runs) {
  const Cost cost = time_program(
      "snug check, " + count_of(workloads, "workload"),
      {built_path("snug"), "check", "-f", folder.path(), "-o", "json", "--fail-on", "never"}, runs);
  const Doc result = parse_json(cost.output, "snug's output");
  if (std::ssize(result["containers"].children()) != 2L * workloads ||
      result["findings"].children().empty()) {
    throw std::runtime_error("snug check missed containers or findings");
  }
  return cost.seconds;
}

}  // namespace

void benchmark_manifests(int workloads, int runs) {
  const int tenth = std::max(workloads / 10, 1);
  const TempFolder small;
  const TempFolder large;
  write_manifests(small, tenth);
  write_manifests(large, workloads);

  print_time_heading("Generated manifests", runs);
  const double few = time_check(small, tenth, runs);
  const double all = time_check(large, workloads, runs);
  const Cost kubectl = time_program(
      "kubectl label --local, " + count_of(workloads, "workload"),
      {program_path("kubectl"), "label", "--local", "-f", large.path(), "x=y", "-o", "name"}, runs);
  if (std::ranges::count(kubectl.output, '\n') != workloads) {
    throw std::runtime_error("kubectl did not read every workload");
  }
  fmt::print("\n");
  print_target("kubectl's time over snug's", kubectl.seconds / all, "at least", 5);
  print_target("snug's time over that for a tenth of the files", all / few, "at most", 12);
}

}  // namespace snug::testbed
