#include "report/views/recommend.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "cluster/served_history.h"
#include "cost/ranking.h"
#include "report/container_list.h"
#include "report/views/advice_data.h"
#include "report/views/advice_table.h"
#include "report/views/evidence.h"
#include "report/views/holds.h"
#include "report/views/money.h"
#include "report/views/provenance.h"
#include "report/views/totals.h"
#include "report/views/usage_chart.h"

namespace snug {
namespace {

using Group = AdviceGroup;

struct GroupWords {
  const char* title;
  const char* status;  // For one row.
  Tone tone;           // Of the status.
};

const GroupWords& words_for(Group group) {
  static const std::map<Group, GroupWords> kWords = {
      {Group::kHurt,
       {"In danger: being killed, crashing or throttled", "Being hurt", Tone::kDanger}},
      {Group::kAtRisk, {"In danger: not hurt yet", "At risk", Tone::kCaution}},
      {Group::kShrink, {"Requesting more than they need", "Oversized", Tone::kGood}},
      {Group::kGrow, {"Requesting too little, or nothing", "Undersized", Tone::kCaution}},
      {Group::kFill, {"Filling the Fargate size that is paid for", "Fills its size", Tone::kPlain}},
      {Group::kHeld, {"Changes that are held back", "Held", Tone::kPlain}},
      {Group::kLimits, {"Only the limits change", "Limits only", Tone::kPlain}},
      {Group::kSized, {"Suggested", "Suggested", Tone::kPlain}},
      {Group::kFine, {"No change needed", "No change", Tone::kDim}},
      {Group::kNoNumber, {"No suggestion", "No suggestion", Tone::kDim}},
  };
  return kWords.at(group);
}

Section section_for(Group group, std::size_t count) {
  return {.title = fmt::format("{} ({})", words_for(group).title, count),
          .tone = group <= Group::kAtRisk ? words_for(group).tone : Tone::kStrong,
          .is_listed = true};
}

ContainerList list_of(std::vector<Advice> rows, const ClusterState& state, const Pricing& pricing) {
  ContainerList list{.pricing = pricing};
  for (Advice& advice : rows) {
    const GroupWords& words = words_for(group_of(advice));
    ListedContainer one{.status = text_cell(words.status, words.tone)};
    for (const Chart& chart : usage_charts(advice, history_of(state, advice.key))) {
      one.charts.push_back(packed(chart));
    }
    one.advice = std::move(advice);
    list.containers.push_back(std::move(one));
  }
  return list;
}

Section opening(std::span<const Advice> rows, const std::string& history) {
  std::set<std::string> workloads;
  for (const Advice& advice : rows) {
    workloads.insert(advice.key.workload.kind + " " + advice.key.workload.text());
  }
  std::string text = fmt::format("{} in {}. ", count_of(std::ssize(rows), "container"),
                                 count_of(std::ssize(workloads), "workload"));
  text += history;
  if (std::ranges::none_of(rows, &Advice::current_known)) {
    text += " Current values are not known: add --context, or files with -f, to compare with them.";
  }
  return {.blocks = {Paragraph{text, Tone::kDim}}};
}

void add_group(Report& report, std::span<const Advice> rows, const Pricing& pricing) {
  const Group group = group_of(rows.front());
  Section section = section_for(group, rows.size());
  if (group != Group::kNoNumber) {
    section.blocks = {with_money(advice_table(rows), rows, pricing)};
    if (group == Group::kHeld) {
      section.blocks.emplace_back(
          Paragraph{"'snug explain' and -o wide say when each can be made.", Tone::kDim});
    }
    report.sections.push_back(std::move(section));
    return;
  }
  section.length = Section::Length::kBrief;
  section.blocks = grouped_by_reason(rows);
  report.sections.push_back(section);
  section.length = Section::Length::kDetailed;
  section.blocks = {reasons_table(rows)};
  report.sections.push_back(std::move(section));
}

}  // namespace

Report recommend_report(std::vector<Advice> rows, const History& history, const Pricing& pricing,
                        const ClusterState* for_page, std::optional<Window> data_span) {
  rows = ranking_of(std::move(rows), pricing).rows;
  const Totals totals = add_up(rows);

  Report report{.title = "Suggested requests and limits",
                .flat = with_flat_holds(with_flat_money(flat_advice(rows), rows, pricing), rows)};
  add_history_keys(report.document, history, data_span);
  report.sections = {opening(
      rows, history.is_absent() ? "No history was read." : history_in_words(report.document))};
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last = std::find_if(first, rows.end(), [&](const Advice& advice) {
      return group_of(advice) != group_of(*first);
    });
    add_group(report, {first, last}, pricing);
    first = last;
  }
  if (Table evidence = evidence_table(rows); !evidence.rows.empty()) {
    report.sections.push_back({.title = "Evidence",
                               .blocks = {std::move(evidence)},
                               .length = Section::Length::kDetailed,
                               .is_listed = true});
  }
  report.sections.push_back(totals_section(totals));

  Doc containers = Doc::list();
  for (const Advice& advice : rows) containers.push(container_document(advice));
  report.document.set("containers", std::move(containers));
  report.document.set("totals", totals_document(totals));
  add_money_total(report, rows, pricing);
  if (for_page != nullptr) {
    report.containers = {
        {.list = std::make_shared<ContainerList>(list_of(std::move(rows), *for_page, pricing))}};
  }
  return report;
}

}  // namespace snug
