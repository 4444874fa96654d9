#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace snug {

// In rising order.
enum class Severity : std::uint8_t { kInfo, kWarning, kError };
inline constexpr std::array kSeverities{Severity::kError, Severity::kWarning, Severity::kInfo};

constexpr std::string_view name_of(Severity severity) {
  return severity == Severity::kError     ? "error"
         : severity == Severity::kWarning ? "warning"
                                          : "info";
}

// What a rule is about, for the reference and for whoever reads its findings.
struct RuleInfo {
  std::string_view id;
  std::string_view subject;  // "coverage", "DNS".
  Severity severity = Severity::kWarning;
  std::string_view summary;  // What it finds, as one sentence.
  std::string_view why;      // Why that matters.
  std::string_view fix;      // For findings that have no fix of their own.
};

}  // namespace snug
