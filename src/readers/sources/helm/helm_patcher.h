#pragma once

#include "sources/edit/patcher.h"

namespace snug {

// For what the charts of -f render. It edits the last --values file, or with none, each chart's own
// values.yaml.
Patcher helm_patcher();

}  // namespace snug
