#pragma once

#include <span>

#include "cluster/cluster_state.h"
#include "sources/edit/patcher.h"
#include "sources/gitops/release.h"
#include "sources/helm/values.h"

namespace snug {

// Whether it is a live workload that this release installed.
bool runs(const InlineRelease& release, const Workload& workload);

// Like `edit_chart_values`, for a release with no chart: only the `resources` blocks that its
// values already have are edited.
EditedValues edit_blocks(const InlineRelease& release, std::span<const Change* const> changes,
                         const PatchInput& input);

}  // namespace snug
