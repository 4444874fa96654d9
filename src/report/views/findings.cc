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
      {"why", text_or_null(finding.why)},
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

std::string_view noun_of(Severity severity) {
  return severity == Severity::kInfo ? "note" : name_of(severity);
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

// One rule's findings of one severity. What they share is said once.
Section group_section(const RuleInfo& rule, Severity severity,
                      const std::vector<Finding>& findings) {
  const auto belongs = [&](const Finding& finding) {
    return finding.severity == severity && finding.rule == rule.id;
  };
  Table table{.columns = {{"Where", Kind::kName},
                          {"Object", Kind::kName},
                          {"Container", Kind::kName},
                          {"Finding", Kind::kNote}}};
  bool usual_fix = false;
  for (const Finding& finding : findings) {
    if (!belongs(finding)) continue;
    const bool is_usual = finding.fix == rule.fix;
    usual_fix = usual_fix || is_usual;
    Row& row = table.rows.emplace_back();
    row.reserve(table.columns.size());
    row.push_back(text_cell(place_of(finding.origin)));
    row.push_back(text_cell(subject_of(finding.workload)));
    row.push_back(text_cell(finding.container));
    row.push_back(text_cell(is_usual ? finding.message : finding.message + " " + finding.fix));
  }
  Section section{
      .title = fmt::format("{}: {}", rule.id, count_of(std::ssize(table.rows), noun_of(severity))),
      .tone = severity == Severity::kError     ? Tone::kDanger
              : severity == Severity::kWarning ? Tone::kCaution
                                               : Tone::kStrong};
  if (table.rows.empty()) return section;
  section.blocks.emplace_back(
      Paragraph{usual_fix ? fmt::format("{} {}", rule.why, rule.fix) : std::string(rule.why)});
  section.blocks.emplace_back(std::move(table));
  return section;
}

Section exempted_section(const std::vector<ExemptedFinding>& exempted) {
  Table table{.columns = {{"Object", Kind::kName},
                          {"Container", Kind::kName},
                          {"Rule", Kind::kText},
                          {"Reason", Kind::kNote}}};
  for (const auto& [finding, reason] : exempted) {
    table.rows.push_back({text_cell(subject_of(finding.workload)), text_cell(finding.container),
                          text_cell(finding.rule), text_cell(reason)});
  }
  return {.title = "Exempted", .blocks = {std::move(table)}, .length = Section::Length::kDetailed};
}

void add_sections(Report& report, const RuleResults& results) {
  std::vector<std::string> counts;
  for (const Severity severity : kSeverities) {
    const auto count = std::ranges::count(results.findings, severity, &Finding::severity);
    if (count == 0) continue;
    counts.push_back(count_of(count, noun_of(severity)));
    for (const RuleInfo& rule : results.rules) {
      Section section = group_section(rule, severity, results.findings);
      if (!section.blocks.empty()) report.sections.push_back(std::move(section));
    }
  }
  std::string tally = counts.empty() ? "No findings." : join(counts, ", ") + ".";
  if (!results.exempted.empty()) {
    report.sections.push_back(exempted_section(results.exempted));
    tally += fmt::format(" Exempted: {}.", results.exempted.size());
  }
  if (!results.in_baseline.empty()) {
    tally += fmt::format(" In the baseline: {}.", results.in_baseline.size());
  }
  report.sections.push_back(
      {.blocks = {Paragraph{tally, counts.empty() ? Tone::kGood : Tone::kStrong}}});
}

void add_data(Report& report, const std::vector<Finding>& findings, Shapes shapes) {
  Doc documents = Doc::list();
  for (const Finding& finding : findings) documents.push(finding_document(finding));
  if (shapes == Shapes::kAll) report.flat = table_of(finding_document({}), documents);
  report.document.set("findings", std::move(documents));
}

}  // namespace

void add_findings(Report& report, std::vector<Finding> findings, std::optional<Severity> fail_on) {
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  for (const Severity severity : kSeverities) {
    if (std::ranges::count(findings, severity, &Finding::severity) == 0) continue;
    report.sections.push_back(section_of(severity, findings));
  }
  add_data(report, findings, Shapes::kAll);
  report.fails = fails(findings, fail_on);
}

void add_judgement(Report& report, RuleResults results, std::optional<Severity> fail_on,
                   Shapes shapes) {
  std::vector<Finding>& findings = results.findings;
  if (!std::ranges::is_sorted(findings, std::greater(), &Finding::severity)) {
    std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  }
  report.fails = fails(findings, fail_on);
  if (shapes != Shapes::kForPrograms) add_sections(report, results);
  if (shapes == Shapes::kForPeople) return;

  add_data(report, findings, shapes);
  Doc exempted = Doc::list();
  for (const auto& [finding, reason] : results.exempted) {
    Doc entry = finding_document(finding);
    entry.set("reason", reason);
    exempted.push(std::move(entry));
  }
  report.document.set("exempted", std::move(exempted));
  report.document.set("in_baseline", results.in_baseline.size());
  Doc rules = Doc::list();
  for (const RuleInfo& rule : results.rules) {
    rules.push(Doc::map({{"id", rule.id},
                         {"severity", name_of(rule.severity)},
                         {"summary", rule.summary},
                         {"why", rule.why},
                         {"fix", rule.fix}}));
  }
  report.document.set("rules", std::move(rules));
}

}  // namespace snug
