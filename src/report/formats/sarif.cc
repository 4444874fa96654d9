// SARIF 2.1.0, for code scanning.

#include <map>

#include "base/json.h"
#include "base/url.h"
#include "report/format.h"
#include "report/formats/listed_findings.h"

namespace snug {
namespace {

Doc text_of(const std::string& text) { return Doc::map({{"text", printable(text)}}); }

std::string level_of(const Doc& entry) {
  const std::string& severity = entry["severity"].text();
  return severity == "info" ? "note" : severity;
}

std::string uri_of(const std::string& file) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(file, '/')) parts.push_back(percent_encode(part));
  return (file.starts_with('/') ? "file://" : "") + join(parts, "/");
}

Doc rule_of(const Doc& rule) {
  return Doc::map({{"id", rule["id"]},
                   {"shortDescription", text_of(rule["summary"].text())},
                   {"fullDescription", text_of(rule["why"].text())},
                   {"help", text_of(rule["fix"].text())},
                   {"defaultConfiguration", Doc::map({{"level", level_of(rule)}})}});
}

Doc location_of(const Doc& finding) {
  const Doc object =
      Doc::map({{"fullyQualifiedName", printable(object_name(finding))}, {"kind", "resource"}});
  Doc location = Doc::map({{"logicalLocations", Doc::list({object})}});
  const std::string file = file_of(finding);
  if (file.empty()) return location;
  Doc physical = Doc::map({{"artifactLocation", Doc::map({{"uri", uri_of(file)}})}});
  if (!finding["line"].is_null())
    physical.set("region", Doc::map({{"startLine", finding["line"]}}));
  location.set("physicalLocation", std::move(physical));
  return location;
}

}  // namespace

std::string render_sarif(const Report& report, const Terminal& /*terminal*/) {
  Doc rules = Doc::list();
  std::map<std::string, std::size_t> indexes;
  for (const Doc& rule : report.document["rules"]) {
    indexes[rule["id"].text()] = rules.children().size();
    rules.push(rule_of(rule));
  }
  Doc results = Doc::list();
  for (const Doc& finding : listed_findings(report, "sarif")) {
    Doc result = Doc::map({{"ruleId", finding["rule"]},
                           {"level", level_of(finding)},
                           {"message", text_of(whole_text(finding))},
                           {"locations", Doc::list({location_of(finding)})}});
    if (const auto index = indexes.find(finding["rule"].text()); index != indexes.end()) {
      result.set("ruleIndex", index->second);
    }
    results.push(std::move(result));
  }
  Doc notifications = Doc::list();
  for (const std::string& warning : report.warnings) {
    notifications.push(Doc::map({{"level", "warning"}, {"message", text_of(warning)}}));
  }
  Doc run = Doc::map(
      {{"tool", Doc::map({{"driver", Doc::map({{"name", "snug"}, {"rules", rules}})}})},
       {"invocations", Doc::list({Doc::map({{"executionSuccessful", is_complete(report)},
                                            {"toolExecutionNotifications", notifications}})})}});
  run.set("results", std::move(results));
  Doc runs = Doc::list();
  runs.push(std::move(run));
  Doc log = Doc::map(
      {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}});
  log.set("runs", std::move(runs));
  return to_json(log);
}

}  // namespace snug
