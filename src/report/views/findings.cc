#include "report/views/findings.h"

#include <fmt/format.h>

namespace snug {
namespace {

using Kind = Column::Kind;

Doc finding_document(const Finding& finding) {
  return Doc::map({
      {"rule", finding.rule},
      {"severity", name_of(finding.severity)},
      {"namespace", text_or_null(finding.workload.ns)},
      {"kind", text_or_null(finding.workload.kind)},
      {"workload", text_or_null(finding.workload.name)},
      {"container", text_or_null(finding.container)},
      {"file", text_or_null(finding.origin.file)},
      {"line", finding.origin.line > 0 ? Doc(finding.origin.line) : Doc()},
      {"message", finding.message},
      {"fix", text_or_null(finding.fix)},
  });
}

// "shop/api", or "Pool general" for what is in no namespace.
std::string subject_of(const WorkloadKey& key) {
  return key.ns.empty() ? std::string(trim(key.kind + " " + key.name)) : key.text();
}

std::string place_of(const Origin& origin) {
  return origin.line > 0 ? fmt::format("{}:{}", origin.file, origin.line) : origin.file;
}

Section section_of(Severity severity, const std::vector<Finding>& findings) {
  const Paragraph title = severity == Severity::kError     ? Paragraph{"Errors", Tone::kDanger}
                          : severity == Severity::kWarning ? Paragraph{"Warnings", Tone::kCaution}
                                                           : Paragraph{"Notes", Tone::kStrong};
  Table table{.columns = {{"Where", Kind::kName},
                          {"Object", Kind::kName},
                          {"Container", Kind::kName},
                          {"Rule", Kind::kText},
                          {"Finding", Kind::kNote}}};
  for (const Finding& finding : findings) {
    if (finding.severity != severity) continue;
    table.rows.push_back({text_cell(place_of(finding.origin)),
                          text_cell(subject_of(finding.workload)), text_cell(finding.container),
                          text_cell(finding.rule, title.tone),
                          text_cell(std::string(trim(finding.message + " " + finding.fix)))});
  }
  return {.title = fmt::format("{} ({})", title.text, table.rows.size()),
          .tone = title.tone,
          .blocks = {std::move(table)}};
}

}  // namespace

void add_findings(Report& report, std::vector<Finding> findings, std::optional<Severity> fail_on) {
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  for (const Severity severity : kSeverities) {
    if (std::ranges::count(findings, severity, &Finding::severity) == 0) continue;
    report.sections.push_back(section_of(severity, findings));
  }
  Doc documents = Doc::list();
  for (const Finding& finding : findings) documents.push(finding_document(finding));
  report.flat = table_of(finding_document({}), documents);
  report.document.set("findings", std::move(documents));
  report.fails = fail_on && !findings.empty() && findings.front().severity >= *fail_on;
}

}  // namespace snug
