#pragma once

#include <span>

#include "report/report.h"
#include "report/views/score.h"

// What a row of advice rests on, in each shape that the formats need.
namespace snug {

Doc evidence_document(const Advice& advice);
Fields evidence_fields(const Advice& advice);

// Empty for a row with no number.
Cell confidence_cell(const Advice& advice);

constexpr std::string_view kHoldoutTopic = "On unseen days";

// A topic and its words, for each thing that is known.
std::vector<std::pair<std::string, std::string>> evidence_in_words(const Advice& advice);

// For the formats that have room: a row for each container that has usage or a number.
Table evidence_table(std::span<const Advice> rows);

}  // namespace snug
