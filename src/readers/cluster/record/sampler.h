#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <chrono>
#include "base/time.h"
#include "cluster/api/cluster.h"
#include "cluster/record/pod_metrics.h"

namespace snug {

// Keeps the beat of a recording. From its making on, Ctrl-C, SIGTERM and SIGHUP only end the
// beat, so that no write is ever cut.
class Pacer {
 public:
  Pacer(Seconds interval, std::optional<Seconds> duration);

  // Waits for the next beat, and skips those that have passed. False if there is none.
  bool wait() const;

 private:
  using Clock = std::chrono::steady_clock;

  std::chrono::seconds interval_;
  Clock::time_point start_ = Clock::now();
  std::optional<Timestamp> end_;  // By the wall clock, which also runs while a laptop sleeps.
};

// Asks the metrics API for the usage of the pods in scope, and finds the workload of each. It
// remembers only the pods of the last answer.
class Sampler {
 public:
  struct Round {
    std::vector<PodReading> readings;
    std::optional<Error> failure;  // The first, if some pods or all are missing.
  };

  // Reads the kubeconfig, and contacts nothing yet. Throws Error.
  Sampler(ClusterOptions options, Scope scope, bool in_default_namespace);

  Round sample(Warnings& warnings);

 private:
  struct Joined {
    Timestamp at = 0;
    std::map<std::string, std::vector<std::string>> workloads;  // By pod; none if out of scope.
  };

  void join_new_pods(const PodReadings& readings, Round& round, Warnings& warnings);
  void join(const std::string& ns, const PodReadings& readings, Warnings& warnings);
  Inventory list_workloads(const std::string& ns, Warnings& warnings);

  ClusterOptions options_;
  Scope scope_;
  std::unique_ptr<Cluster> cluster_;      // Null after a failure.
  std::map<std::string, Joined> joined_;  // By namespace.
};

}  // namespace snug
