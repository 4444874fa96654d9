#pragma once

#include <span>

#include "base/doc.h"
#include "report/table.h"
#include "sizing/advice.h"

namespace snug {

// The contract's `resources` object.
Doc resources_document(const Resources& resources);
// One entry of `containers[]`.
Doc container_document(const Advice& advice);
// With these two in place of the cost and the evidence.
Doc container_document(const Advice& advice, Doc::Entry one, Doc::Entry other);
// The same for a spreadsheet.
Table flat_advice(std::span<const Advice> rows);

// The row's reasons: their labels as the text and their sentences as the detail.
Cell reasons_cell(const Advice& advice);

}  // namespace snug
