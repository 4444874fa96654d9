#pragma once

#include <span>

#include "cluster/input_record.h"
#include "report/report.h"

// The sources that -f led to, and how much of them was read.
namespace snug {

// `inputs[]`.
Doc inputs_document(std::span<const InputRecord> inputs);

bool is_wholly_read(std::span<const InputRecord> inputs);

// "Sources read: 12 of 84 in full, 69 values-only, 3 unread." Empty where there is nothing to tell:
// with no files, or with one that was read.
std::string inputs_in_words(std::span<const InputRecord> inputs);
// Adds that sentence, if there is one.
void say_inputs(Section& section, std::span<const InputRecord> inputs);

}  // namespace snug
