#pragma once

#include <string>
#include <vector>

#include "base/doc.h"
#include "report/table.h"
#include "sizing/advice.h"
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

Fields score_fields(const Score& score);

}  // namespace snug
