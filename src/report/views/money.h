#pragma once

#include <span>

#include "model/advice.h"
#include "report/report.h"

namespace snug {

// What the suggested requests cost a month more than the current ones, over the copies that reserve
// them; a saving is negative. On Fargate it is the row's share of the change in the size's price.
// Nothing without a price, a suggestion or the current values.
std::optional<double> monthly_change(const Advice& advice);
// The same without the requests that an active VPA sets.
std::optional<double> monthly_change_left_by_vpas(const Advice& advice);

Doc money_document(std::optional<double> amount);
Cell money_change_cell(std::optional<double> change, const Pricing& pricing);
// Empty unless a request that is reserved moves.
Cell monthly_change_cell(const Advice& advice, const Pricing& pricing);

// A row's `cost`.
Doc cost_document(const Advice& advice);

// Both take a table that has one row for each of `rows`.
Table with_money(Table table, std::span<const Advice> rows, const Pricing& pricing);
Table with_flat_money(Table table, std::span<const Advice> rows, const Pricing& pricing);

// Adds the document's `cost`, and a section with the total and what it rests on.
void add_money_total(Report& report, std::span<const Advice> rows, const Pricing& pricing);

}  // namespace snug
