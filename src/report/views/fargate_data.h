#pragma once

#include "fargate/totals.h"
#include "report/table.h"

namespace snug {

// The document's `fargate`.
Doc fargate_document(const FargateScan& scan);
// One row a workload.
Table flat_bills(const FargateScan& scan);

}  // namespace snug
