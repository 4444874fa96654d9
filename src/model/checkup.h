#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace snug {

enum class Presence : std::uint8_t {
  kThere,
  kAbsent,     // The server has no such thing.
  kForbidden,  // It has, and this login may not read it.
  kFailed,     // The question got no answer.
};

// Whether one thing that snug reads is there.
struct Availability {
  Presence presence = Presence::kThere;
  bool required = false;  // Without it, recommend has no whole result.
  std::string loss;       // What is lost without it.
  std::string next_step;  // Empty where nothing needs doing.
  std::string failure;    // The cause, with kFailed.
};

struct PermissionCheck {
  std::string verb = "list";
  std::string group;
  std::string resource;
  std::string ns;  // Empty for the whole cluster.
  Availability found;

  // As RBAC and kubectl write it: "pods", "deployments.apps".
  std::string name() const { return group.empty() ? resource : resource + "." + group; }
};

struct MetricCheck {
  std::string name;
  Availability found;
  std::optional<Window> span;  // From its oldest sample to its newest.
  bool may_be_older = false;   // The search ended before the samples did.
};

// The server that history would be read from.
struct MetricsCheckup {
  std::string server;  // Empty if none answered.
  std::size_t candidate = 0;
  std::string read_path;  // Both are empty if no usage can be read.
  std::string labels;
  std::vector<MetricCheck> metrics;
};

// What `snug doctor` found. A part that could not be checked says why in its `problem`.
struct Checkup {
  std::string context;
  std::string api_server;
  std::string cluster_problem;
  std::vector<PermissionCheck> permissions;

  Window window;
  std::string history_problem;
  MetricsCheckup history;
};

}  // namespace snug
