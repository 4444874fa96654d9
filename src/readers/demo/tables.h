#pragma once

#include <string>
#include <vector>

#include "base/time.h"
#include "kube/ownership.h"
#include "kube/pod_spec.h"

// The sample cluster as data. One more row in tables.cc gives it one more pool or workload, with
// its objects, pods and history.
namespace snug::demo {

constexpr Timestamp kEnd = 1'773'064'800;  // 2026-03-09 14:00 UTC
constexpr Window kWeek{kEnd - 7 * kDay, kEnd};
constexpr std::string_view kFargate = "fargate";

struct PoolRow {
  std::string name;
  int nodes = 0;
  std::string instance;
  int cores = 0;
  int memory_gi = 0;
  int max_pods = 0;
  std::string taint;  // The key of a NoSchedule taint.
};

// What the first replica's container would use if no limit stopped it. At its CPU limit it is
// throttled, and at its memory limit it is killed.
struct Load {
  double cpu = 0;  // Mean millicores.
  double memory_mi = 0;
  double wave = 0;       // The share by which CPU rises each afternoon and falls each night.
  double burst_cpu = 0;  // Added for ten minutes, about once a day.
  double burst_mi = 0;
  double startup_cpu = 0;  // Added for the first three minutes of a run.
  double leak_mi_a_day = 0;
  double others = 1;  // The other replicas' CPU, as a share of the first's.
};

struct Quantities {
  std::string cpu;  // Empty for unset.
  std::string memory;
};

struct ContainerRow {
  std::string name;
  Quantities requests;
  Quantities limits;
  Load load;
  Role role = Role::kApp;
  bool injected = false;
  std::string yaml;  // More fields of the container.
};

// An HPA that follows the last container's CPU, which keeps at least the row's `replicas`.
struct Scaling {
  int max_replicas = 0;
  int target_percent = 0;
};

struct WorkloadRow {
  std::string ns;
  std::string name;
  std::string kind = "Deployment";
  int replicas = 1;  // A DaemonSet has one on each node instead.
  std::string pool = "general";
  Manager manager = Manager::kNone;
  std::string managed_by;  // The release or application, or the kind of an operator's resource.
  std::vector<ContainerRow> containers;

  Seconds age = 90 * kDay;
  Seconds last_rollout = 0;  // How long ago its pods were replaced; 0 for never.
  Scaling hpa;
  bool has_vpa = false;
  int run_every_hours = 0;  // Of a CronJob, with `run_minutes`.
  int run_minutes = 0;
  bool on_one_node = false;
  std::string fargate_size;  // Its pods' CapacityProvisioned.
  std::string pod_labels;    // YAML, as is `pod_spec`.
  std::string pod_spec;
};

std::vector<PoolRow> pool_rows();
std::vector<WorkloadRow> workload_rows();

}  // namespace snug::demo
