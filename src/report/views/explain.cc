#include "report/reports.h"

#include <fmt/format.h>

#include "report/views/advice.h"
#include "report/views/jobs.h"

namespace snug {
namespace {

Row opinion_row(const StrategyAdvice& opinion, Tone tone) {
  const Resources next = opinion.advice.suggested.value_or(Resources{});
  Row row = {text_cell(opinion.strategy, tone),
             quantity_cell(Resource::kCpu, next.requests.cpu),
             quantity_cell(Resource::kMemory, next.requests.memory),
             quantity_cell(Resource::kMemory, next.limits.memory),
             Cell{},
             Cell{}};
  if (const auto& holdout = opinion.advice.evidence.holdout) {
    row[4] = share_cell(shares_of(*holdout).cpu_time_above);
    row[5] = text_cell(
        fmt::format("{} of {}", holdout->days_above_request, count_of(holdout->days, "day")));
  }
  return row;
}

Section opinions_section(const Explanation& one) {
  Table table{{{"Strategy", Column::kName},
               {"CPU request", Column::kNumber},
               {"Mem request", Column::kNumber},
               {"Mem limit", Column::kNumber},
               {"CPU above", Column::kNumber, 1},
               {"Mem above", Column::kNumber, 1}},
              {opinion_row(one.chosen, Tone::kStrong)}};
  for (const StrategyAdvice& other : one.others)
    table.rows.push_back(opinion_row(other, Tone::kPlain));
  return {.title = one.chosen.advice.evidence.holdout
                       ? "Each strategy, and how often unseen days passed its requests"
                       : "Each strategy",
          .blocks = {table}};
}

void add_sections(std::vector<Section>& sections, const Explanation& one) {
  const Advice& advice = one.chosen.advice;
  sections.push_back(
      {.title = fmt::format("{} ({}{}{})", advice.key.text(), count_of(advice.replicas, "replica"),
                            advice.role == Role::kInit ? ", init container" : "",
                            advice.suggested ? "" : ", no suggestion"),
       .tone = advice.in_danger() ? Tone::kDanger : Tone::kStrong});
  sections.back().add_unless_empty(numbers_table(advice));
  for (Chart& chart : usage_charts(advice, one.summary)) {
    sections.push_back({.blocks = {std::move(chart)}});
  }
  if (!advice.reasons.empty()) sections.push_back(reasons_section(advice));
  if (advice.usage || advice.suggested)
    sections.emplace_back().add_unless_empty(facts_table(advice));
  if (!advice.suggested) return;
  sections.push_back(opinions_section(one));
  sections.push_back(yaml_section(advice));
}

Doc explanation_document(const Explanation& one) {
  Doc others = Doc::map();
  for (const auto& [strategy, advice] : one.others) {
    others.set(strategy, resources_document(advice.suggested));
  }
  return with(container_document(one.chosen.advice),
              {{"owner", traced_owner_document(one.chosen.advice.owner)},
               {"strategy", one.chosen.strategy},
               {"other_strategies", std::move(others)}});
}

}  // namespace

Report explain_report(Analysis analysis) {
  const std::vector<Explanation>& containers = analysis.explanations;
  const History& history = analysis.state->history;
  const WorkloadKey& workload = analysis.state->workloads().front()->key;
  const std::string name(trim(workload.kind + " " + workload.text()));
  DataSpan seen(history.window);
  for (const Explanation& one : containers) seen.add(one.summary);
  const std::optional<Window> span = seen.window();
  const std::string opening = fmt::format("{}. {} Usage is that of the busiest replica.", name,
                                          history_in_words(history, span));
  Report report{.title = name, .sections = {{.blocks = {Paragraph{opening, Tone::kDim}}}}};
  if (!containers.empty() && containers.front().chosen.advice.current_known) {
    report.sections.front().blocks.emplace_back(
        owner_paragraph(containers.front().chosen.advice.owner));
  }
  for (const Explanation& one : containers) add_sections(report.sections, one);
  report.flat = flat_advice(containers_of(analysis), nullptr);
  report.history_notes = {history_in_words(history, span)};
  add_history_keys(report.document, history, span);
  report.document.set("containers", list_of(containers, explanation_document));
  report.analyses = {{.analysis = std::make_shared<Analysis>(std::move(analysis))}};
  return report;
}

}  // namespace snug
