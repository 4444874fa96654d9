#include <fmt/format.h>
#include <map>
#include <set>
#include <tuple>

#include "base/some_of.h"
#include "engine/doctor.h"

namespace snug {
namespace {

// Scrapes may be this far apart, so samples that end no earlier have not stopped.
constexpr Seconds kSlack = 15 * kMinute;

// Names that are missing in one way share one warning.
class Shortfalls {
 public:
  void add(const char* rule, const std::string& name, const Availability& found,
           const std::string& next_step) {
    if (found.presence == Presence::kThere) return;
    const std::string text =
        fmt::format("{}{}. {}", name_of(found.presence),
                    found.failure.empty() ? "" : " (" + found.failure + ")", next_step);
    groups_[{!spoils_result(found), rule, text}].insert(name);
  }

  void tell(Warnings& warnings, std::vector<Finding>& findings) const {
    for (const auto& [key, names] : groups_) {
      const auto& [harmless, rule, text] = key;
      const std::string message = fmt::format("{}: {}.", some_of(names), text);
      harmless ? warnings.add(message) : warnings.add_failure(message);
      findings.push_back({.rule = std::string(rule),
                          .severity = harmless ? Severity::kWarning : Severity::kError,
                          .message = message});
    }
  }

 private:
  std::map<std::tuple<bool, std::string_view, std::string>, std::set<std::string>> groups_;
};

void warn_of_stopped_scrapes(const Checkup& checkup, Warnings& warnings) {
  for (const MetricCheck& check : checkup.history.metrics) {
    if (!check.found.required || !check.span) continue;
    if (check.span->end < checkup.window.end - kSlack) {
      warnings.add(fmt::format("{} has no sample after {}. Check the scrape, or set --end.",
                               check.name, format_time(check.span->end)));
    }
  }
}

}  // namespace

bool is_lacking(const Availability& found) {
  return found.presence != Presence::kThere && (found.required || !found.next_step.empty());
}

bool is_unused(const Availability& found) {
  return found.presence == Presence::kAbsent && !is_lacking(found);
}

bool spoils_result(const Availability& found) {
  return found.presence == Presence::kFailed || (found.required && is_lacking(found));
}

std::vector<Finding> shortfalls_of(const Checkup& checkup, Warnings& warnings) {
  std::vector<Finding> findings;
  if (!checkup.history_problem.empty()) {
    findings.push_back({.rule = "doctor-metric",
                        .severity = Severity::kError,
                        .message = checkup.history_problem});
  }
  Shortfalls shortfalls;
  for (const PermissionCheck& check : checkup.permissions) {
    const Availability& found = check.found;
    if (is_unused(found)) continue;
    const bool is_forbidden = found.presence == Presence::kForbidden;
    shortfalls.add("doctor-permission",
                   is_forbidden ? fmt::format("{} {} {}", check.verb, check.name(),
                                              check.ns.empty() ? "cluster-wide" : "in " + check.ns)
                                : check.name(),
                   found,
                   is_forbidden && found.required ? "Ask for that, or name your namespaces with -n"
                   : is_forbidden                 ? "snug works without, and knows less"
                                                  : found.next_step);
  }
  for (const MetricCheck& check : checkup.history.metrics) {
    if (is_lacking(check.found)) {
      shortfalls.add("doctor-metric", check.name, check.found, check.found.next_step);
    }
  }
  shortfalls.tell(warnings, findings);
  warn_of_stopped_scrapes(checkup, warnings);
  return findings;
}

}  // namespace snug
