#pragma once

#include <span>
#include <string>

#include "report/report.h"
#include "sizing/advice.h"

// How the changes that sizing holds back are shown.
namespace snug {

// The requests that are waiting, such as "210m, 320Mi". Empty if only a limit is.
std::string provisional_requests(const Advice& advice);

// Empty unless a hold keeps this value from its provisional one.
Cell provisional_cell(const Advice& advice, ValueName value);

Doc held_document(const Advice& advice);

// Adds columns at the end of a table that has a row for each of `rows`.
Table with_flat_holds(Table table, std::span<const Advice> rows);

}  // namespace snug
