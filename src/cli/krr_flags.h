#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/flags.h"

// What people type out of habit from KRR, and what to type here. docs/jobs/krr.md is the long form.
namespace snug {

// The next step after a flag that snug lacks, if KRR has it. `typed` has its dashes.
std::optional<std::string> instead_of_krr_flag(std::string_view typed);

// Each throws an Error with snug's way to say it, and returns if the words are not KRR's.
void refuse_krr_strategy(std::string_view name);
void refuse_krr_values(const Flags& flags);

}  // namespace snug
