#include "report/views/jobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kube/eks/fargate_sizes.h"
#include "report/views/advice.h"
#include "report/views/money.h"

namespace snug {
namespace {

// A brief report leaves out what is only a note.
void add_notes(std::vector<Section>& sections, const FargateScan& scan, Section::Length length) {
  Table table{
      .columns = {{"Workload", Column::kName}, {"What", Column::kText, 1}, {"Why", Column::kNote}}};
  for (const Bill& bill : scan.bills) {
    for (const Reason& note : bill.notes) {
      const bool explains_sums = bill.is_between_runs() || bill.charges.pods != bill.replicas;
      if (length == Section::Length::kBrief && note.kind == Reason::Kind::kNote && !explains_sums) {
        continue;
      }
      table.add_row({bill.key}, {text_cell(bill.key.text()),
                                 text_cell(note.label, reasons_cell({.reasons = {note}}).tone),
                                 text_cell(note.text)});
    }
  }
  if (table.rows.empty()) return;
  sections.push_back({.title = "Worth a look", .blocks = {table}, .length = length});
}

Section cannot_run_section(const FargateScan& scan) {
  Table table{.columns = {{"Workload", Column::kName}, {"Fargate has no", Column::kNote}}};
  for (const UnsupportedWorkload& unfit : scan.cannot_run) {
    table.add_row({unfit.key}, {text_cell(unfit.key.text()), text_cell(join(unfit.reasons, ", "))});
  }
  return {.title = "Cannot run on Fargate", .tone = Tone::kCaution, .blocks = {table}};
}

std::string verdict_on(const FargateTotal& total, const FargateScan& scan) {
  const FargateCost cost = cost_of(total, scan);
  const auto money = [&](Money amount) { return money_cell(amount, scan.pricing.currency).text; };
  std::vector<std::string> sentences;
  if (cost.charges.pods > 0) {
    sentences.push_back(
        fmt::format("Rounding wastes {} of {} a month.", money(cost.wasted), money(cost.billed)));
  }
  if (cost.charges.finished_pods > 0) {
    sentences.push_back(fmt::format("Finished pods cost {} more.", money(cost.finished)));
  }
  if (cost.allowed_saving > 0) {
    sentences.push_back(
        fmt::format("The Drops that usage allows save {}.", money(cost.allowed_saving)));
  }
  if (cost.unproven_saving > 0.005) {
    sentences.push_back(fmt::format("Drops with no history behind them would save {}.",
                                    money(cost.unproven_saving)));
  }
  if (total.out_of_reach.pods > 0) {
    sentences.push_back(fmt::format(
        "Of these, {} of the waste and {} of the Drops are out of reach; 'snug owners' says why.",
        money(cost.waste_out_of_reach), money(cost.saving_out_of_reach)));
  }
  return join(sentences, " ");
}

Section totals_section(const FargateScan& scan) {
  Table table{.columns = {{"Namespace", Column::kName},
                          {"Pods", Column::kNumber},
                          {"Billed", Column::kText, 1},
                          {"Spare CPU", Column::kNumber},
                          {"Spare mem", Column::kNumber},
                          {"A month", Column::kNumber},
                          {"Waste", Column::kNumber},
                          {"Finished pods", Column::kNumber}}};
  const auto money = [&](Money amount) { return money_cell(amount, scan.pricing.currency); };
  const auto add = [&](Cell name, const FargateTotal& total) {
    const FargateCost cost = cost_of(total, scan);
    const Charges& sum = cost.charges;
    table.rows.push_back(
        {std::move(name), count_cell(sum.pods), text_cell(fargate_size_name(sum.billed)),
         amount_cell(Resource::kCpu, sum.wasted.cpu),
         amount_cell(Resource::kMemory, sum.wasted.memory), money(cost.billed), money(cost.wasted),
         sum.finished_pods > 0 ? money(cost.finished) : Cell{}});
  };
  for (const auto& [name, total] : totals_by_namespace(scan)) add(text_cell(name), total);
  const FargateTotal total = total_of(scan);
  if (table.rows.size() > 1) add(text_cell("All together", Tone::kStrong), total);

  Section section{.title = "Totals", .blocks = {table}};
  if (const std::string verdict = scan.rates ? verdict_on(total, scan) : ""; !verdict.empty()) {
    section.say(verdict, Tone::kStrong);
  }
  for (const std::string& note : scan.pricing.notes) {
    section.say(note, scan.rates ? Tone::kDim : Tone::kCaution);
  }
  return section;
}

// A pod is offered one size: where history gives one, it takes the place of Fill and Drop.
Table take_advised_sizes(FargateScan& scan, const Recommendation& advice) {
  std::map<WorkloadKey, std::vector<const Advice*>> pods;
  for (const Advice& row : advice.rows) {
    if (row.fargate && row.fargate->suggested) pods[row.key.workload].push_back(&row);
  }
  Table table{.columns = {{"Workload", Column::kName},
                          {"Billed as", Column::kText},
                          {"A month", Column::kNumber}}};
  for (Bill& bill : scan.bills) {
    const std::vector<const Advice*>& rows = pods[bill.key];
    if (std::ranges::none_of(rows, &Advice::is_measured)) continue;
    bill.fill.reset();
    bill.drop.reset();
    if (rows.front()->fargate->suggested != bill.size) bill.addon.reset();
    table.add_row({bill.key}, {text_cell(bill.key.text()), fargate_size_cell(*rows.front()),
                               money_change_cell(add_up_money(rows).change, advice.pricing)});
  }
  return table;
}

}  // namespace

Section bills_section(const FargateScan& scan) {
  Table table{.columns = {{"Workload", Column::kName},
                          {.header = "Kind", .wide_only = true},
                          {"Pods", Column::kNumber},
                          {"CPU", Column::kNumber},
                          {"Memory", Column::kNumber},
                          {"Billed as", Column::kText},
                          {"Spare CPU", Column::kNumber, 1},
                          {"Spare mem", Column::kNumber, 1},
                          {"A month", Column::kNumber},
                          {"Waste", Column::kNumber}}};
  for (const Bill& bill : scan.bills) {
    const auto money = [&](Total amounts) {
      const auto monthly = monthly_of(bill, amounts, scan);
      return monthly || !scan.rates ? money_cell(monthly, scan.pricing.currency) : Cell{};
    };
    const auto spare = [&](Resource which) {
      return bill.wasted ? amount_cell(which, (*bill.wasted)[which]) : Cell{};
    };
    table.add_row({bill.key},
                  {text_cell(bill.key.text()), text_cell(bill.key.kind),
                   count_cell(bill.charges.pods), quantity_cell(Resource::kCpu, bill.request.cpu),
                   quantity_cell(Resource::kMemory, bill.request.memory),
                   bill.size ? text_cell(fargate_size_name(*bill.size))
                             : text_cell("too large", Tone::kDanger),
                   spare(Resource::kCpu), spare(Resource::kMemory), money(bill.charges.billed),
                   money(bill.charges.wasted)});
  }
  const auto what_ifs = std::ranges::count(scan.bills, true, &Bill::what_if);
  Section section{
      .title =
          what_ifs == std::ssize(scan.bills) ? "If these ran on Fargate" : "What Fargate bills",
      .blocks = {table, Paragraph{"Requests, size and spare are of one pod; money is for all. "
                                  "Spare is paid for and not requested.",
                                  Tone::kDim}}};
  if (what_ifs > 0 && what_ifs < std::ssize(scan.bills)) {
    std::vector<std::string> names;
    for (const Bill& bill : scan.bills) {
      if (bill.what_if) names.push_back(bill.key.text());
    }
    section.say("Counted as if they ran on Fargate: " + join(names, ", ") + ".", Tone::kCaution);
  }
  return section;
}

std::vector<Section> fargate_sections(FargateScan scan, const Recommendation& advice) {
  const Table advised = take_advised_sizes(scan, advice);
  std::vector<Section> sections;
  if (!scan.bills.empty()) {
    sections.push_back(bills_section(scan));
    add_notes(sections, scan, Section::Length::kBrief);
    add_notes(sections, scan, Section::Length::kDetailed);
    if (!advised.rows.empty()) {
      sections.push_back(
          {.title = "The size that usage calls for",
           .blocks = {advised, Paragraph{"The suggestions for its containers fill that size.",
                                         Tone::kDim}}});
    }
    add_offers(sections, scan);
  }
  if (!scan.cannot_run.empty()) sections.push_back(cannot_run_section(scan));
  if (!scan.bills.empty()) sections.push_back(totals_section(scan));
  if (scan.elsewhere > 0) {
    sections.push_back(
        {.blocks = {Paragraph{
             fmt::format("Left out: {} not on Fargate. To ask what if for all, run 'snug fargate "
                         "--platform fargate' with no profile.",
                         count_of(scan.elsewhere, "workload")),
             Tone::kDim}}});
  }
  return sections;
}

}  // namespace snug
