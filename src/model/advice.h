#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/summary.h"

namespace snug {

// What a suggestion rests on.
enum class Basis : std::uint8_t { kHistory, kOom, kDefault };

constexpr std::string_view name_of(Basis basis) {
  return basis == Basis::kHistory ? "history" : basis == Basis::kOom ? "oom" : "default";
}

// The busiest replica, over the whole window.
struct Usage {
  double days = 0;                // Of data, not of the calendar.
  std::optional<double> cpu_p95;  // Nothing if no run was long enough to give a rate.
  std::optional<double> cpu_mean;
  std::optional<double> cpu_max;
  Amount memory_max;
  std::optional<double> memory_mean;
  Timestamp memory_max_at = 0;
};

struct Reason {
  enum class Kind : std::uint8_t {
    kDanger,   // The container is being hurt, or is about to be.
    kCaution,  // Read this before applying the numbers.
    kNote,     // How a number came about.
  };
  Kind kind = Kind::kNote;
  std::string label;  // A few words, for a table: "OOM-killed".
  std::string text;   // A whole sentence, with the figures.
};

// The HPA's target must move with the request, or the same load would bring other replica counts.
struct HpaAdvice {
  Reference autoscaler;
  PerResource<std::optional<int>> target_percent;
  PerResource<std::optional<int>> suggested_target_percent;
};

// One row of `recommend`.
struct Advice {
  ContainerKey key;
  Role role = Role::kApp;
  bool injected = false;
  int replicas = 0;
  // The copies that totals count: those in the chosen pool, and none for an init container or for
  // a Job that is not running.
  int reserving = 0;
  std::vector<std::string> pools;
  Owner owner;

  Resources current;
  bool current_known = true;  // False for a row that comes from a usage file alone.
  std::optional<Resources> suggested;
  std::optional<Basis> basis;
  bool read_failed = false;  // It has no suggestion because its history could not be read.
  std::optional<Usage> usage;
  std::vector<Reason> reasons;  // The most important first.
  std::optional<HpaAdvice> hpa;

  bool in_danger() const { return !reasons.empty() && reasons[0].kind == Reason::Kind::kDanger; }
  bool changes() const { return suggested && *suggested != current; }
};

}  // namespace snug
