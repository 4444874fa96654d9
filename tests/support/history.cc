#include "support/history.h"

#include <fmt/format.h>

#include "base/text.h"

namespace snug::testbed {
namespace {

Labels cadvisor_labels(const ContainerRun& run, const std::string& metric) {
  const std::size_t id = std::hash<std::string>()(
      fmt::format("{}/{}/{}/{}", run.space, run.pod, run.container, run.window.start));
  Labels labels = run.labels;
  labels.insert({{"__name__", metric},
                 {"namespace", run.space},
                 {"pod", run.pod},
                 {"container", run.container},
                 {"id", fmt::format("/kubepods/burstable/{}/{:016x}", run.pod, id)},
                 {"name", fmt::format("{:016x}", id)},
                 {"image", "example.test/app:1"},
                 {"job", "kubelet"},
                 {"metrics_path", "/metrics/cadvisor"},
                 {"instance", "node:10250"}});
  std::erase_if(labels, [](const auto& label) { return label.second.empty(); });
  return labels;
}

}  // namespace

History cadvisor_series(const ContainerRun& run) {
  Series cpu{cadvisor_labels(run, "container_cpu_usage_seconds_total")};
  Series memory{cadvisor_labels(run, "container_memory_working_set_bytes")};
  double counter = 0;
  Timestamp time = run.window.start;
  for (; time <= run.window.end; time += run.interval) {
    if (time > run.window.start) counter += run.cores(time) * run.interval;
    cpu.samples.push_back({time * 1000, counter});
    memory.samples.push_back({time * 1000, run.bytes(time)});
  }
  if (run.ends_stale) {
    for (Series* series : {&cpu, &memory}) series->samples.push_back({time * 1000, kStaleMarker});
  }
  return {std::move(cpu), std::move(memory)};
}

Series gauge_series(Labels labels, Window window, double value, Seconds interval) {
  Series series{std::move(labels)};
  for (Timestamp time = window.start; time <= window.end; time += interval) {
    series.samples.push_back({time * 1000, value});
  }
  return series;
}

History owner_series(const std::string& space, const std::vector<Named>& chain, Window window) {
  History history;
  for (std::size_t i = 0; i + 1 < chain.size(); ++i) {
    const std::string kind = lower(chain[i].kind);
    history.push_back(gauge_series({{"__name__", "kube_" + kind + "_owner"},
                                    {"job", "kube-state-metrics"},
                                    {"namespace", space},
                                    {kind == "job" ? "job_name" : kind, chain[i].name},
                                    {"owner_kind", chain[i + 1].kind},
                                    {"owner_name", chain[i + 1].name},
                                    {"owner_is_controller", "true"}},
                                   window, 1));
  }
  return history;
}

History with_label_renamed(History history, const std::string& from, const std::string& to) {
  for (Series& series : history) {
    if (auto label = series.labels.extract(from)) series.labels[to] = label.mapped();
  }
  return history;
}

History without_samples_in(History history, Window gap) {
  for (Series& series : history) {
    std::erase_if(series.samples, [&](const Sample& sample) {
      return sample.time_ms >= gap.start * 1000 && sample.time_ms <= gap.end * 1000;
    });
  }
  return history;
}

}  // namespace snug::testbed
