#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cost/money.h"
#include "report/report.h"
#include "sizing/shares.h"

namespace snug {

// Values under the names that JSON and CSV give them.
using Fields = std::vector<std::pair<std::string, Cell>>;

// Numbers as numbers, and null for what is empty.
Doc document_of(const Fields& fields);
// Adds a row, and the columns too if it is the first.
void add_flat_row(Table& table, Fields fields);

// With one decimal, and never "0.0%" for something that happened.
Cell share_cell(std::optional<double> percent);

// In the names of fields.
constexpr const char* unit_of(Resource which) {
  return which == Resource::kCpu ? "millicores" : "bytes";
}

Fields score_fields(const Score& score);

// The contract's `resources` object, or null.
Doc resources_document(const std::optional<Resources>& resources);
// One entry of `containers[]`.
Doc container_document(const Advice& advice);
// With these two in place of the cost and the evidence.
Doc container_document(const Advice& advice, Doc::Entry one, Doc::Entry other);
// The same for a spreadsheet. `pricing` is null to leave out money.
Table flat_advice(AdviceRows rows, const Pricing* pricing);
std::vector<std::string> sentences_of(const std::vector<Reason>& reasons);
// Empty unless a hold keeps this value from its provisional one.
Cell provisional_cell(const Advice& advice, ValueName value);

// The row's reasons: their labels as the text and their sentences as the detail.
Cell reasons_cell(const Advice& advice);

// As tables have them: each resource's request, and then its limit.
constexpr ValueName kValueColumns[] = {{Resource::kCpu, false},
                                       {Resource::kCpu, true},
                                       {Resource::kMemory, false},
                                       {Resource::kMemory, true}};

// "current → suggested".
Cell change_cell(const Advice& advice, ValueName value);
Row change_cells(const Advice& advice);  // For kValueColumns.
// The change of its pod's size. Empty on nodes.
Cell fargate_size_cell(const Advice& advice);

// The first few names, and the flag that lists the rest.
Paragraph names_paragraph(std::span<const ContainerKey> keys, std::string_view listed_by);

// Current and suggested values side by side, and why.
Table advice_table(AdviceRows rows, const Pricing& pricing);

// For rows with no number: each with its whole reason,
Table reasons_table(AdviceRows rows);
// or more briefly, with a reason that many share given once.
std::vector<Block> grouped_by_reason(AdviceRows rows);

Doc evidence_document(const Advice& advice);
Fields evidence_fields(const Advice& advice);

// Empty for a row with no number.
Cell confidence_cell(const Advice& advice);

constexpr std::string_view kHoldoutTopic = "On unseen days";

// A topic and its words, for each thing that is known.
std::vector<std::pair<std::string, std::string>> evidence_in_words(const Advice& advice);

// For the formats that have room: a row for each container that has usage or a number.
Table evidence_table(AdviceRows rows);

Paragraph owner_paragraph(const Owner& owner);
// Each request and limit, and what set it.
Table numbers_table(const Advice& advice);
Section reasons_section(const Advice& advice);
// A topic and its words on each row.
Table facts_table(const Advice& advice);
Section backtest_section(const Score& holdout);
// The advice must have a suggestion.
Section yaml_section(const Advice& advice);

// The busiest replica's usage against the current and suggested request and limit, with OOM kills
// marked on memory. A resource with no usage has no chart.
std::vector<Chart> usage_charts(const Advice& advice, const SummaryPointer& summary);

}  // namespace snug
