#pragma once

#include <optional>
#include <vector>

#include "check/finding.h"
#include "report/report.h"

namespace snug {

// Gives the report a section for each severity, the worst first, `findings[]` and the flat table.
// It fails if any finding is at or above `fail_on`.
void add_findings(Report& report, std::vector<Finding> findings, std::optional<Severity> fail_on);

// Which of a Report's shapes to fill. With thousands of findings, an unused one costs time.
enum class Shapes : std::uint8_t { kAll, kForPeople, kForPrograms };

// The same with a section for each rule, a tally, `exempted[]`, `in_baseline` and `rules[]`.
void add_judgement(Report& report, RuleResults results, std::optional<Severity> fail_on,
                   Shapes shapes = Shapes::kAll);

}  // namespace snug
