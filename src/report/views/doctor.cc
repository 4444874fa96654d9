#include "report/views/doctor.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/json.h"
#include "base/some_of.h"
#include "report/views/doctor_data.h"

namespace snug {
namespace {

using enum Column::Kind;

// Scrapes may be this far apart, so samples that end no earlier have not stopped.
constexpr Seconds kSlack = 15 * kMinute;

// Something that is absent and has no next step is simply not in use, and costs nothing.
bool is_lacking(const Availability& found) {
  return found.presence != Presence::kThere && (found.required || !found.next_step.empty());
}

bool is_unused(const Availability& found) {
  return found.presence == Presence::kAbsent && !is_lacking(found);
}

bool spoils_result(const Availability& found) {
  return found.presence == Presence::kFailed || (found.required && is_lacking(found));
}

Cell status_cell(const Availability& found) {
  return text_cell(std::string(name_of(found.presence)), found.presence == Presence::kThere
                                                             ? Tone::kGood
                                                         : spoils_result(found) ? Tone::kDanger
                                                         : is_lacking(found)    ? Tone::kCaution
                                                                                : Tone::kDim);
}

Cell loss_cell(const Availability& found) {
  return text_cell(found.loss, is_lacking(found) ? Tone::kPlain : Tone::kDim);
}

Section permissions_section(const Checkup& checkup) {
  Section section{.title = "Permissions"};
  if (!checkup.cluster_problem.empty()) {
    section.blocks.emplace_back(
        Paragraph{"Not checked: " + checkup.cluster_problem, Tone::kCaution});
    return section;
  }
  Table table{
      .columns = {
          {"Permission", kName}, {"Namespace", kText}, {"Status", kText}, {"Without it", kNote}}};
  for (const PermissionCheck& check : checkup.permissions) {
    table.rows.push_back(
        {text_cell(check.verb + " " + check.name()),
         text_cell(check.ns.empty() ? "(all)" : check.ns), status_cell(check.found),
         is_unused(check.found) ? text_cell("nothing, as the cluster has none", Tone::kDim)
                                : loss_cell(check.found)});
  }
  const std::string context = checkup.context.empty() ? "" : ", context " + checkup.context;
  section.blocks = {Paragraph{"The API server at " + checkup.api_server + context, Tone::kDim},
                    std::move(table)};
  return section;
}

Section metrics_section(const Checkup& checkup) {
  const MetricsCheckup& history = checkup.history;
  Section section{.title = "Metrics"};
  if (!history.read_path.empty()) {
    section.blocks.emplace_back(
        Paragraph{fmt::format("{}, by {}, with the labels {}", history.server, history.read_path,
                              history.labels),
                  Tone::kDim});
  }
  if (!checkup.history_problem.empty()) {
    section.blocks.emplace_back(Paragraph{"No history: " + checkup.history_problem, Tone::kDanger});
  }
  Table table{.columns = {{"Metric", kName},
                          {"Status", kText},
                          {"History", kNumber},
                          {"Since", kText, 1},
                          {"Without it", kNote}}};
  for (const MetricCheck& check : history.metrics) {
    const auto& span = check.span;
    table.rows.push_back({text_cell(check.name), status_cell(check.found),
                          text_cell(span ? (check.may_be_older ? "over " : "") +
                                               format_duration(span->end - span->start)
                                         : ""),
                          text_cell(span ? format_time(span->start) : ""), loss_cell(check.found)});
  }
  if (!table.rows.empty()) section.blocks.emplace_back(std::move(table));
  if (std::ranges::any_of(history.metrics,
                          [](const MetricCheck& check) { return is_unused(check.found); })) {
    section.blocks.emplace_back(Paragraph{
        "kube-state-metrics reports Jobs, ReplicationControllers, init containers and ended "
        "containers only where there are any, so those metrics may be absent at no cost.",
        Tone::kDim});
  }
  return section;
}

// The roles that would allow all that is forbidden.
std::string roles_for(const std::vector<PermissionCheck>& checks) {
  std::map<std::string, std::map<std::pair<std::string, std::string>, std::set<std::string>>> rules;
  for (const PermissionCheck& check : checks) {
    if (check.found.presence != Presence::kForbidden) continue;
    rules[check.ns][{check.group, check.verb}].insert(check.resource);
  }
  std::vector<std::string> roles;
  for (const auto& [ns, own] : rules) {
    std::string& role = roles.emplace_back(fmt::format(
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: {}\nmetadata: {{name: snug{}}}\nrules:\n",
        ns.empty() ? "ClusterRole" : "Role",
        ns.empty() ? "" : ", namespace: " + to_json(ns, JsonStyle::kCompact)));
    for (const auto& [rule, resources] : own) {
      role += fmt::format("  - apiGroups: [\"{}\"]\n    resources: [{}]\n    verbs: [{}]\n",
                          rule.first, join(resources, ", "), rule.second);
    }
  }
  return join(roles, "---\n");
}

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

  void tell(Warnings& warnings, Doc& findings) const {
    for (const auto& [key, names] : groups_) {
      const auto& [harmless, rule, text] = key;
      const std::string message = fmt::format("{}: {}.", some_of(names), text);
      harmless ? warnings.add(message) : warnings.add_failure(message);
      findings.push(finding(rule, harmless ? "warning" : "error", message));
    }
  }

  static Doc finding(std::string_view rule, const char* severity, const std::string& message) {
    Doc made = Doc::map({{"rule", rule}, {"severity", severity}});
    for (const char* key : {"namespace", "kind", "workload", "container", "file", "line"}) {
      made.set(key, Doc());
    }
    made.set("message", message);
    return made;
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

Doc warn(const Checkup& checkup, Warnings& warnings) {
  Doc findings = Doc::list();
  if (!checkup.history_problem.empty()) {
    findings.push(Shortfalls::finding("doctor-metric", "error", checkup.history_problem));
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

}  // namespace

Report doctor_report(const Checkup& checkup, Warnings& warnings) {
  Report report{.title = "Permissions and metrics",
                .sections = {permissions_section(checkup), metrics_section(checkup)}};
  add_doctor_data(report, checkup);
  const std::string roles = roles_for(checkup.permissions);
  if (!roles.empty()) {
    report.sections.push_back(
        {.title = "Roles that would allow the rest", .blocks = {Code{"yaml", roles}}});
  }
  report.document.set("roles", text_or_null(roles));
  report.document.set("findings", warn(checkup, warnings));
  return report;
}

}  // namespace snug
