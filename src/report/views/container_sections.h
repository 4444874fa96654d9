#pragma once

#include "report/report.h"
#include "sizing/advice.h"

// One container in full, as `explain` prints it and as a row of a page opens to it.
namespace snug {

Paragraph owner_paragraph(const Owner& owner);
// Each request and limit, and what set it.
Table numbers_table(const Advice& advice);
Section reasons_section(const Advice& advice);
// A topic and its words on each row.
Table facts_table(const Advice& advice);
Section backtest_section(const Score& holdout);
// The advice must have a suggestion.
Section yaml_section(const Advice& advice);

}  // namespace snug
