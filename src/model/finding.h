#pragma once

#include <array>
#include <string>
#include <string_view>

#include "kube/workload.h"

namespace snug {

// In rising order.
enum class Severity : std::uint8_t { kInfo, kWarning, kError };
inline constexpr std::array kSeverities{Severity::kError, Severity::kWarning, Severity::kInfo};

constexpr std::string_view name_of(Severity severity) {
  return severity == Severity::kError     ? "error"
         : severity == Severity::kWarning ? "warning"
                                          : "info";
}

// What one rule has to say about one object. Parts that do not apply stay empty.
struct Finding {
  std::string rule;  // Its id, which users type: "rollout-oom-kills".
  Severity severity = Severity::kWarning;
  WorkloadKey workload;
  std::string container;
  Origin origin;
  std::string message;  // What is wrong, as whole sentences with the figures.
  std::string fix;      // What to do about it, the same way.
};

}  // namespace snug
