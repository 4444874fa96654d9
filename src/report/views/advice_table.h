#pragma once

#include <span>

#include "report/report.h"
#include "sizing/advice.h"

namespace snug {

// "current → suggested". `field` picks the requests or the limits.
Cell change_cell(const Advice& advice, Amounts Resources::*field, Resource which);
// The same for its pod's size. Empty on nodes.
Cell fargate_size_cell(const Advice& advice);

// The first few names, and the flag that lists the rest.
Paragraph names_paragraph(std::span<const ContainerKey> keys, std::string_view listed_by);

// Current and suggested values side by side, and why.
Table advice_table(std::span<const Advice> rows);

// For rows with no number: each with its whole reason,
Table reasons_table(std::span<const Advice> rows);
// or more briefly, with a reason that many share given once.
std::vector<Block> grouped_by_reason(std::span<const Advice> rows);

}  // namespace snug
