#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "history/histogram.h"
#include "kube/workload.h"

namespace snug {

// CPU is in millicores and memory in bytes throughout. "The busiest replica" is, for CPU, the pod
// with the highest p95 that day among those running; for memory, the highest at that minute.

// One day of the busiest replica. Days count from the container's first sample.
struct Day {
  int index = 0;
  Histogram cpu;          // Without start-up.
  Histogram startup_cpu;  // The first minutes of a run, when no settled replica was running.
  Histogram memory;
  Bytes memory_peak = 0;
  Timestamp memory_peak_at = 0;
  int runs = 0;        // That began on this day, or were under way when the history began.
  int short_runs = 0;  // Those with too few samples to give a CPU figure.

  int cpu_minutes() const { return cpu.count + startup_cpu.count; }
  bool has_data() const { return cpu_minutes() + memory.count > 0; }
};

// An hour, or five minutes in the last three hours of the window. It is for charts and trends.
struct Period {
  std::uint32_t start_minute = 0;  // Unix minutes.
  std::uint16_t minutes = 0;
  std::uint16_t observed_minutes = 0;
  // Of the busiest replica.
  float cpu_mean = 0;
  float cpu_peak = 0;
  float memory_peak = 0;
  // Of all replicas together, as means over the observed minutes.
  float cpu_total = 0;
  float memory_total = 0;
  float replicas = 0;
  // CFS periods of all replicas. There are none without a CPU limit.
  float cfs_periods = 0;
  float cfs_throttled = 0;

  Timestamp start() const { return Timestamp{start_minute} * kMinute; }
  Timestamp end() const { return start() + minutes * kMinute; }
};

// The container, or a process in it, was killed for lack of memory.
struct Kill {
  Timestamp at = 0;
  Amount limit;  // In force at the time, if known.
  std::string pod;
  bool of_child = false;  // The container ran on.
  bool undated = false;   // It happened at some time before `at`, when it was first seen.
};

// What the working set's samples miss or overstate. Each is the highest of any pod.
struct MemoryMarks {
  Amount high_water;     // The kernel's mark, less the page cache that is known.
  Amount unreclaimable;  // What the kernel could not have freed. Nothing if that is unknown.
  // Its peak plus what only its pod's cgroup shows. One container of a pod answers for that.
  Amount with_pod_memory;
  bool read_failed = false;
};

// All that snug keeps of one workload's container.
struct Summary {
  Timestamp origin = 0;         // The minute of its first sample.
  std::vector<Day> days;        // Those with data, in order.
  std::vector<Period> periods;  // The same.
  int pods = 0;
  Timestamp last_pods_since = 0;  // When the oldest of the pods that ran to the end began.
  // Over pods that ran for an hour: the lowest and highest mean daily CPU p95 and memory peak.
  PerResource<float> quietest;
  PerResource<float> busiest;
  PerResource<float> startup_peak;  // 0 if no start was seen.
  std::vector<Kill> kills;          // In order of time.
  MemoryMarks marks;
  std::vector<Hold> holds;  // Why its true peak may be higher than this shows.
};

struct ContainerKey {
  WorkloadKey workload;  // From a usage file, its kind is empty.
  std::string container;

  std::string text() const { return workload.text() + "/" + container; }
  auto operator<=>(const ContainerKey&) const = default;
};

struct History {
  std::string source;  // For people: "Prometheus at http://host:9090, by streamed remote read".
  Window window;
  std::map<ContainerKey, Summary> summaries;
  // Workloads whose history could not be read, with the cause. That is not the same as no data.
  std::map<WorkloadKey, std::string> failures;
  // Why there is none at all. Only a command that can do without history sees it set.
  std::string absent_because;
  std::vector<Hold> holds;  // What is wrong with the history as a whole. They hold for every row.

  bool is_absent() const { return !absent_because.empty(); }
  // By its whole key, or else by namespace and names alone.
  const Summary* find(const ContainerKey& key) const;
};

// The part of the window in which these summaries have data. Some may be null.
std::optional<Window> data_span(const History& history, std::span<const Summary* const> summaries);
// The same for all of its containers.
std::optional<Window> data_span(const History& history);

}  // namespace snug
