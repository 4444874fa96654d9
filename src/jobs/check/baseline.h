#pragma once

#include <string>
#include <vector>

#include "check/finding.h"

namespace snug {

// Findings that were there before. Each is known by its rule, object and container, so that it
// stays known when its line or its file moves.
using Baseline = std::vector<Finding>;

// Throws an Error that names `path`.
Baseline parse_baseline(const std::string& text, const std::string& path);
std::string baseline_text(Baseline findings);
// True also of one that a merge has broken, so that it can be written again.
bool looks_like_baseline(std::string_view text);

// Moves the findings that it knows to `in_baseline`. Each entry stands for one finding.
void apply_baseline(const Baseline& baseline, RuleResults& results);

}  // namespace snug
