#pragma once

#include "base/doc.h"
#include "compare/compare.h"

namespace snug {

// The document's `rollout`.
Doc rollout_document(const Rollout& rollout);

}  // namespace snug
