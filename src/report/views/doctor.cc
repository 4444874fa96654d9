#include "report/reports.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <cmath>
#include "base/json.h"
#include "engine/doctor.h"
#include "report/views/jobs.h"

namespace snug {
namespace {

// Permissions and metrics have the same keys, so that they share one flat table.
Doc entry(const char* kind, const std::string& name, const Availability& found) {
  return Doc::map({{"kind", kind},
                   {"name", name},
                   {"verb", Doc()},
                   {"namespace", Doc()},
                   {"status", name_of(found.presence)},
                   {"required", found.required},
                   {"oldest", Doc()},
                   {"newest", Doc()},
                   {"days", Doc()},
                   {"without_it", found.loss},
                   {"next_step", text_or_null(found.next_step)},
                   {"failure", text_or_null(found.failure)}});
}

Doc entry(const PermissionCheck& check) {
  return with(entry("permission", check.name(), check.found),
              {{"verb", check.verb}, {"namespace", text_or_null(check.ns)}});
}

Doc entry(const MetricCheck& check) {
  Doc made = entry("metric", check.name, check.found);
  if (!check.span) return made;
  made.set("oldest", format_rfc3339(check.span->start));
  made.set("newest", format_rfc3339(check.span->end));
  made.set("days",
           std::round(static_cast<double>(check.span->end - check.span->start) * 100 / kDay) / 100);
  return made;
}

template <typename Check>
Doc entries(const std::vector<Check>& checks, Doc& all) {
  Doc list = list_of(checks, [](const Check& check) { return entry(check); });
  for (const Doc& one : list) all.push(one);
  return list;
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
    section.say("Not checked: " + checkup.cluster_problem, Tone::kCaution);
    return section;
  }
  Table table{.columns = {{"Permission", Column::kName},
                          {"Namespace", Column::kText},
                          {"Status", Column::kText},
                          {"Without it", Column::kNote}}};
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
    section.say(fmt::format("{}, by {}, with the labels {}", history.server, history.read_path,
                            history.labels),
                Tone::kDim);
  }
  if (!checkup.history_problem.empty()) {
    section.say("No history: " + checkup.history_problem, Tone::kDanger);
  }
  Table table{.columns = {{"Metric", Column::kName},
                          {"Status", Column::kText},
                          {"History", Column::kNumber},
                          {"Since", Column::kText, 1},
                          {"Without it", Column::kNote}}};
  for (const MetricCheck& check : history.metrics) {
    const auto& span = check.span;
    table.rows.push_back({text_cell(check.name), status_cell(check.found),
                          text_cell(span ? (check.may_be_older ? "over " : "") +
                                               format_duration(span->end - span->start)
                                         : ""),
                          text_cell(span ? format_time(span->start) : ""), loss_cell(check.found)});
  }
  section.add_unless_empty(std::move(table));
  if (std::ranges::any_of(history.metrics,
                          [](const MetricCheck& check) { return is_unused(check.found); })) {
    section.say(
        "kube-state-metrics reports Jobs, ReplicationControllers, init containers and ended "
        "containers only where there are any, so those metrics may be absent at no cost.",
        Tone::kDim);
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

void add_doctor_data(Report& report, const Checkup& checkup) {
  const MetricsCheckup& history = checkup.history;
  Doc all = Doc::list();
  report.document.set("cluster", Doc::map({{"context", text_or_null(checkup.context)},
                                           {"server", text_or_null(checkup.api_server)},
                                           {"problem", text_or_null(checkup.cluster_problem)}}));
  report.document.set("permissions", entries(checkup.permissions, all));
  report.document.set("prometheus", Doc::map({{"server", text_or_null(history.server)},
                                              {"read_path", text_or_null(history.read_path)},
                                              {"labels", text_or_null(history.labels)},
                                              {"problem", text_or_null(checkup.history_problem)}}));
  report.document.set("metrics", entries(history.metrics, all));
  report.flat = table_of(entry("", "", {}), all);
}

Doc shortfall_document(const Finding& finding) {
  Doc made = Doc::map({{"rule", finding.rule}, {"severity", name_of(finding.severity)}});
  for (const char* key : {"namespace", "kind", "workload", "container", "file", "line"}) {
    made.set(key, Doc());
  }
  made.set("message", finding.message);
  return made;
}

}  // namespace

Report doctor_report(const Checkup& checkup, std::vector<Finding> shortfalls) {
  Report report{.title = "Permissions and metrics",
                .sections = {permissions_section(checkup), metrics_section(checkup)}};
  add_doctor_data(report, checkup);
  const std::string roles = roles_for(checkup.permissions);
  if (!roles.empty()) {
    report.sections.push_back(
        {.title = "Roles that would allow the rest", .blocks = {Code{"yaml", roles}}});
  }
  report.document.set("roles", text_or_null(roles));
  report.document.set("findings", list_of(shortfalls, shortfall_document));
  report.findings = {
      {"", std::make_shared<RuleResults>(RuleResults{.findings = std::move(shortfalls)})}};
  return report;
}

}  // namespace snug
