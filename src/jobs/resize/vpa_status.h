#pragma once

#include <span>

#include "base/doc.h"
#include "resize/goal.h"

namespace snug {

// Whether a VerticalPodAutoscaler names snug, and only snug, as its recommender.
bool names_snug(const Doc& vpa);

// Its `status.recommendation`, from the workload's advice. The VPA's updater acts on whatever is
// there, so a container or resource with no safe number is left out.
Doc vpa_recommendation(const Vpa& vpa, const ClusterState& state, const Workload& workload,
                       std::span<const Advice> rows);

}  // namespace snug
