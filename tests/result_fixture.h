#pragma once

#include <string>
#include <vector>

#include "support/programs.h"

// Ways to look at what the binary printed. A row is named "WORKLOAD/CONTAINER".
namespace snug::testbed {

std::vector<std::string> row_names(const Doc& result);
// Throws if there is no such row.
Doc row(const Doc& result, const std::string& name);

// NaN, which no comparison accepts, where there is no number.
double number_at(const Doc& doc, std::string_view path);

// The row's CPU p95, within the summaries' error, and its exact memory peak. Both requests must be
// near them, and the memory limit above the peak.
void expect_sized_for(const Doc& row, double millicores, double mebibytes);
void expect_no_number(const Doc& row);
void expect_same_advice(const Doc& first, const Doc& second);

// Exit 2, no result, and a message that has all of `words`.
void expect_refusal(const SnugResult& result, const std::vector<std::string>& words);

}  // namespace snug::testbed
