#pragma once

#include <string>
#include <vector>

#include "model/finding.h"

namespace snug {

// Findings that were there before. Each is known by its rule, object and container, so that it
// stays known when its line or its file moves.
using Baseline = std::vector<Finding>;

// Both throw Error. Only a baseline, or an empty file, is ever replaced.
Baseline read_baseline(const std::string& path);
void write_baseline(const std::string& path, Baseline findings);

// Moves the findings that it knows to `in_baseline`. Each entry stands for one finding.
void apply_baseline(const Baseline& baseline, Judgement& judgement);

}  // namespace snug
