#include "growth.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"
#include "measure.h"
#include "support/temp_folder.h"

namespace snug::testbed {
namespace {

Doc limited_deployment(int index) {
  return parse_yaml(fmt::format(R"(apiVersion: apps/v1
kind: Deployment
metadata: {{name: app-{0}, namespace: shop}}
spec:
  template:
    spec:
      containers:
        - name: app
          image: app:{0}
          resources:
            requests: {{cpu: 1, memory: 1Gi}}
            limits: {{cpu: 2, memory: 1Gi}}
)",
                                index),
                    "the benchmark");
}

std::string deployment_documents(int count) {
  std::string text;
  for (int index = 0; index < count; ++index) text += "---\n" + to_yaml(limited_deployment(index));
  return text;
}

Arguments removal_in(const std::string& path) {
  return {"fix", "--only", "cpu-limit-set", "-f", path};
}

Arguments write_documents(const TempFolder& folder, int count) {
  return removal_in(folder.write("all.yaml", deployment_documents(count)));
}

Arguments write_list(const TempFolder& folder, int count) {
  Doc items = Doc::list();
  for (int index = 0; index < count; ++index) items.push(limited_deployment(index));
  const Doc list = Doc::map({{"apiVersion", "v1"}, {"kind", "List"}, {"items", std::move(items)}});
  return removal_in(folder.write("all.yaml", to_yaml(list)));
}

Arguments write_overlay(const TempFolder& folder, int count) {
  folder.write("base/all.yaml", deployment_documents(count));
  folder.write("base/kustomization.yaml", "resources: [all.yaml]\n");
  folder.write("prod/kustomization.yaml", "resources: [../base]\n");
  return removal_in(folder.path("prod"));
}

Arguments write_limit_ranges(const TempFolder& folder, int count) {
  std::string text = deployment_documents(count);
  for (int index = 0; index < count; ++index) {
    text += fmt::format(
        "---\n{{apiVersion: v1, kind: LimitRange, metadata: {{name: range-{}, namespace: shop}}, "
        "spec: {{limits: [{{type: Container, default: {{cpu: 1}}}}]}}}}\n",
        index);
  }
  return {"check", "--fail-on", "never", "-f", folder.write("all.yaml", text)};
}

struct GrowingInput {
  const char* title;
  Arguments (*write)(const TempFolder& folder, int count);  // Gives snug's arguments.
  int divisor;                                              // Of the largest size.
  const char* results;  // The list in snug's output that has an entry for each workload.
};

constexpr GrowingInput kGrowingInputs[] = {
    {"fix, documents in one file", write_documents, 1, "changes"},
    {"fix, items of one List", write_list, 1, "changes"},
    {"fix, workloads of one overlay", write_overlay, 100, "changes"},
    {"check, workloads and LimitRanges", write_limit_ranges, 1, "containers"},
};

// With that of the programs that they ran in turn.
double cpu_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

double median_cpu_seconds(const GrowingInput& input, int count, int runs) {
  const TempFolder folder;
  const Arguments command =
      Arguments{built_path("snug"), "-o", "json"} + input.write(folder, count);
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const double before = cpu_seconds_of_children();
    const Doc result = parse_json(output_of(command), "snug's output");
    times.push_back(cpu_seconds_of_children() - before);
    const Doc& entries = result[input.results];
    const auto is_left = [](const Doc& entry) { return entry["outcome"].text() == "left"; };
    if (std::ssize(entries.children()) != count || std::ranges::any_of(entries, is_left)) {
      throw std::runtime_error(fmt::format("{}: snug missed some workloads", input.title));
    }
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

void benchmark_growth(int workloads, int runs) {
  // snug runs the kustomize that the tests have.
  const std::string kustomize = program_path("kustomize");
  const std::string path = kustomize.substr(0, kustomize.rfind('/')) + ":" + environment("PATH");
  setenv("PATH", path.c_str(), 1);

  fmt::print("CPU time for ten times the input; median of {}\n", count_of(runs, "run"));
  for (const GrowingInput& input : kGrowingInputs) {
    const int tenth = std::max(workloads / input.divisor / 10, 1);
    const double few = median_cpu_seconds(input, tenth, runs);
    const double all = median_cpu_seconds(input, 10 * tenth, runs);
    print_target(input.title, all / few, "at most", 15);
    fmt::print("  {:.2f} s for {}, and {:.2f} s for {}\n", few, tenth, all, 10 * tenth);
  }
}

}  // namespace snug::testbed
