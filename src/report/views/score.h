#pragma once

#include <string>
#include <vector>

#include "base/doc.h"
#include "report/table.h"
#include "sizing/advice.h"

namespace snug {

// Values under the names that JSON and CSV give them.
using Fields = std::vector<std::pair<std::string, Cell>>;

// Numbers as numbers, and null for what is empty.
Doc document_of(const Fields& fields);
// Adds a row, and the columns too if it is the first.
void add_flat_row(Table& table, Fields fields);

// The shares that a Score implies, in percent. Each is nothing if there is no whole to divide by.
struct Shares {
  PerResource<std::optional<double>> slack;
  std::optional<double> cpu_time_above;
  std::optional<double> cpu_demand_above;
  std::optional<double> days_above_request;
  std::optional<double> days_above_limit;
};
Shares shares_of(const Score& score);

// With one decimal, and never "0.0%" for something that happened.
Cell share_cell(std::optional<double> percent);

Fields score_fields(const Score& score);

}  // namespace snug
