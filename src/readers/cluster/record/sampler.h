#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/api/cluster.h"
#include "cluster/record/usage_log.h"

namespace snug {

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
  using Readings = std::map<std::string, std::vector<PodReading>>;  // By namespace.

  Readings read_metrics(const std::string& ns);
  void join_new_pods(const Readings& readings, Round& round, Warnings& warnings);
  void join(const std::string& ns, const Readings& readings, Warnings& warnings);
  Inventory list_workloads(const std::string& ns, Warnings& warnings);

  ClusterOptions options_;
  Scope scope_;
  std::unique_ptr<Cluster> cluster_;      // Null after a failure.
  std::map<std::string, Joined> joined_;  // By namespace.
};

}  // namespace snug
