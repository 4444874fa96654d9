#include "report/views/jobs.h"

#include <algorithm>
#include <utility>

#include "kube/eks/fargate_sizes.h"
#include "report/views/advice.h"

namespace snug {
namespace {

Cell from_to(Resource which, Amount before, Amount after) {
  return changed_from(quantity_cell(which, before), quantity_cell(which, after));
}

Table values_table() {
  return {.columns = {{"Workload", Column::kName},
                      {"Container", Column::kName},
                      {"CPU request", Column::kNumber},
                      {"CPU limit", Column::kNumber},
                      {"Mem request", Column::kNumber},
                      {"Mem limit", Column::kNumber},
                      {"Mind", Column::kNote}}};
}

// A row for each block of resources that changes.
void add_values(Table& table, const Bill& bill, const Offer& offer) {
  std::vector<Reason> cautions = offer.cautions;
  const auto add = [&](const std::string& name, const Resources& now, const Resources& offered) {
    if (now == offered) return;
    Row row{text_cell(bill.key.text()), text_cell(name)};
    for (const ValueName value : kValueColumns) {
      row.push_back(from_to(value.resource, now[value], offered[value]));
    }
    row.push_back(reasons_cell({.reasons = std::exchange(cautions, {})}));
    table.add_row({bill.key}, std::move(row));
  };
  add("(pod level)", bill.spec.pod_level, offer.spec.pod_level);
  for (const Container& container : offer.spec.containers) {
    add(container.name + (container.role == Role::kInit ? " (init)" : ""),
        bill.spec.find(container.name)->resources, container.resources);
  }
}

void add_fills(std::vector<Section>& sections, const FargateScan& scan) {
  Table table = values_table();
  for (const Bill& bill : scan.bills) {
    if (bill.fill) add_values(table, bill, *bill.fill);
  }
  if (table.rows.empty()) return;
  sections.push_back(
      {.title = "Fill: set these requests and limits, at no cost", .blocks = {table}});
}

Cell usage_cell(const Drop& drop) {
  return drop.usage.empty() ? Cell{} : text_cell("Yes. " + drop.usage, Tone::kGood);
}

void add_drops(std::vector<Section>& sections, const FargateScan& scan) {
  Table trims{.columns = {{"Workload", Column::kName},
                          {"Pod CPU", Column::kNumber},
                          {"Pod memory", Column::kNumber},
                          {"Billed as", Column::kText},
                          {"Saves a month", Column::kNumber},
                          {"Does usage allow it?", Column::kNote}}};
  Table values = values_table();
  for (const Bill& bill : scan.bills) {
    if (!bill.drop || bill.drop->offer.is_withheld()) continue;
    const Drop& drop = *bill.drop;
    trims.add_row(
        {bill.key},
        {text_cell(bill.key.text()), from_to(Resource::kCpu, bill.request.cpu, drop.request.cpu),
         from_to(Resource::kMemory, bill.request.memory, drop.request.memory),
         text_cell(fargate_size_name(drop.offer.size)),
         drop.saving ? money_cell(drop.saving, scan.pricing.currency) : Cell{}, usage_cell(drop)});
    if (!drop.is_provisional()) add_values(values, bill, drop.offer);
  }
  if (trims.rows.empty()) return;
  Section section{.title = "Drop: the smallest trim that reaches a cheaper size",
                  .blocks = {trims}};
  if (std::ranges::all_of(trims.rows, [](const Row& row) { return row.back().text.empty(); })) {
    section.say(
        "Provisional, and not to be applied: a cut needs a week of history. Add --prometheus or "
        "--usage for each container's values.",
        Tone::kCaution);
  }
  sections.push_back(std::move(section));
  if (values.rows.empty()) return;
  sections.push_back(
      {.blocks = {Paragraph{"Lower each limit with its request. -o wide has the values for each "
                            "container, and what to mind.",
                            Tone::kDim}},
       .length = Section::Length::kBrief});
  sections.push_back({.title = "Requests and limits that fill those cheaper sizes",
                      .blocks = {values},
                      .length = Section::Length::kDetailed});
}

void add_withheld(std::vector<Section>& sections, const FargateScan& scan) {
  Table table{.columns = {{"Workload", Column::kName},
                          {"Offer", Column::kText},
                          {"Why not", Column::kNote}}};
  for (const Bill& bill : scan.bills) {
    const auto add = [&](const std::string& name, const Offer& offer) {
      if (!offer.is_withheld()) return;
      table.add_row({bill.key},
                    {text_cell(bill.key.text()), text_cell(name), text_cell(offer.withheld)});
    };
    if (bill.fill) add("Fill", *bill.fill);
    if (bill.drop) add("Drop to " + fargate_size_name(bill.drop->offer.size), bill.drop->offer);
  }
  if (!table.rows.empty()) sections.push_back({.title = "Not offered", .blocks = {table}});
}

// A brief report has only the values and the AWS CLI's command.
void add_addon(std::vector<Section>& sections, const Bill& bill) {
  const AddonUpdate& values = *bill.addon;
  Section head{.title = "The CoreDNS add-on takes its Fill as configuration values",
               .subject = {bill.key}};
  for (const std::string& caution : values.cautions) head.say(caution, Tone::kCaution);
  sections.push_back(std::move(head));
  for (const Snippet& snippet : values.snippets) {
    Section& section = sections.emplace_back(snippet_section(snippet));
    section.subject = {bill.key};
    if (!is_one_of(snippet.id, {"json", "aws_cli"})) section.length = Section::Length::kDetailed;
  }
}

}  // namespace

void add_offers(std::vector<Section>& sections, const FargateScan& scan) {
  add_fills(sections, scan);
  add_drops(sections, scan);
  add_withheld(sections, scan);
  for (const Bill& bill : scan.bills) {
    if (bill.addon) add_addon(sections, bill);
  }
}

}  // namespace snug
