#include <fmt/format.h>

#include <map>

#include "kube/eks/fargate_sizes.h"
#include "report/views/advice.h"
#include "report/views/money.h"

namespace snug {
namespace {

constexpr std::size_t kFewestGrouped = 4;
constexpr std::size_t kMostNamed = 30;

Cell container_cell(const Advice& advice) {
  return text_cell(advice.key.container + (advice.role == Role::kInit ? " (init)" : ""));
}

Row advice_row(const Advice& advice, const Pricing& pricing) {
  const Usage usage = advice.usage.value_or(Usage{});
  const bool has_cpu_limit =
      advice.current.limits.cpu || (advice.suggested && advice.suggested->limits.cpu);
  return {
      text_cell(advice.key.workload.text()),
      container_cell(advice),
      text_cell(advice.key.workload.kind),
      count_cell(advice.replicas),
      toned(amount_cell(Resource::kCpu, usage.cpu_p95), Tone::kDim),
      change_cell(advice, {Resource::kCpu, false}),
      has_cpu_limit ? change_cell(advice, {Resource::kCpu, true}) : Cell{},
      toned(amount_cell(Resource::kMemory, usage.memory_max), Tone::kDim),
      change_cell(advice, {Resource::kMemory, false}),
      change_cell(advice, {Resource::kMemory, true}),
      fargate_size_cell(advice),
      advice.usage ? toned(count_cell(usage.days), Tone::kDim) : Cell{},
      confidence_cell(advice),
      monthly_change_cell(advice, pricing),
      reasons_cell(advice),
  };
}

void add_shared_reason(std::vector<Block>& blocks, AdviceRows rows) {
  const Cell why = reasons_cell(*rows.front());
  const bool same_words = std::ranges::all_of(
      rows, [&](const Advice* advice) { return reasons_cell(*advice).detail == why.detail; });
  blocks.emplace_back(Paragraph{fmt::format("{}: {}", count_of(std::ssize(rows), "container"),
                                            same_words ? why.detail : why.text + "."),
                                why.tone == Tone::kDim ? Tone::kPlain : why.tone});
  blocks.emplace_back(names_paragraph(mapped(rows, &Advice::key), "-o wide"));
}

}  // namespace

Cell change_cell(const Advice& advice, ValueName value) {
  const Amount before = advice.current[value];
  const Amount after = advice.suggested ? (*advice.suggested)[value] : before;
  Cell cell = quantity_cell(value.resource, after);
  if (!advice.current_known) return after ? cell : Cell{};
  if (before == after) return toned(cell, Tone::kDim);
  cell.before = quantity_cell(value.resource, before).text;
  // A request that falls frees room and one that rises takes it. Limits do neither.
  if (!value.is_limit) cell.tone = after < before ? Tone::kGood : Tone::kCaution;
  return cell;
}

Row change_cells(const Advice& advice) {
  return mapped(kValueColumns, [&](ValueName value) { return change_cell(advice, value); });
}

Cell fargate_size_cell(const Advice& advice) {
  const FargateAdvice pod = advice.fargate.value_or(FargateAdvice{});
  const auto& after = pod.suggested ? pod.suggested : pod.current;
  if (!after) return {};
  Cell cell =
      text_cell(fargate_size_name(*after), after == pod.current ? Tone::kDim : Tone::kPlain);
  if (pod.current && after != pod.current) cell.before = fargate_size_name(*pod.current);
  return cell;
}

Paragraph names_paragraph(std::span<const ContainerKey> keys, std::string_view listed_by) {
  auto names = mapped(keys.first(std::min(keys.size(), kMostNamed)), &ContainerKey::text);
  if (keys.size() > kMostNamed) {
    names.push_back(fmt::format("and {} more that {} lists", keys.size() - kMostNamed, listed_by));
  }
  return {join(names, ", "), Tone::kDim, true};
}

Table advice_table(AdviceRows rows, const Pricing& pricing) {
  // With no current values to compare with, the usage is what explains a suggestion.
  const bool compared = std::ranges::any_of(rows, &Advice::current_known);
  Table table{.columns = {
                  {"Workload", Column::kName},
                  {"Container", Column::kName},
                  {"Kind", Column::kText, 4, true},
                  {"Pods", Column::kNumber, 1},
                  {"CPU p95", Column::kNumber, 2, compared},
                  {"CPU request", Column::kNumber},
                  {"CPU limit", Column::kNumber},
                  {"Mem peak", Column::kNumber, 2, compared},
                  {"Mem request", Column::kNumber},
                  {"Mem limit", Column::kNumber},
                  {"Fargate size", Column::kNumber, 3},
                  {"Days", Column::kNumber, 3, true},
                  {"Confidence", Column::kText, 5},
                  {"A month", Column::kNumber},
                  {"Why", Column::kNote},
              }};
  for (const Advice* advice : rows) table.rows.push_back(advice_row(*advice, pricing));
  return table;
}

Table reasons_table(AdviceRows rows) {
  Table table{.columns = {{"Workload", Column::kName},
                          {"Container", Column::kName},
                          {"Why", Column::kNote}}};
  for (const Advice* advice : rows) {
    Cell why = reasons_cell(*advice);
    why.text = why.detail;
    table.rows.push_back({text_cell(advice->key.workload.text()), container_cell(*advice), why});
  }
  return table;
}

std::vector<Block> grouped_by_reason(AdviceRows rows) {
  std::map<std::string, std::vector<const Advice*>> by_reason;
  for (const Advice* advice : rows) by_reason[reasons_cell(*advice).text].push_back(advice);
  std::vector<Block> blocks;
  std::vector<const Advice*> rest;
  for (const auto& [reason, alike] : by_reason) {
    if (alike.size() >= kFewestGrouped) {
      add_shared_reason(blocks, alike);
    } else {
      rest.insert(rest.end(), alike.begin(), alike.end());
    }
  }
  if (!rest.empty()) blocks.emplace_back(reasons_table(rest));
  return blocks;
}

}  // namespace snug
