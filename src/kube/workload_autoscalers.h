#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kube/workload.h"

namespace snug {

// Completes `Workload::hpas` with those that are aimed at a workload's owner, and adds the holds of
// the autoscalers that could not be read.
void join_autoscalers(const Inventory& inventory, std::span<Workload> workloads);

// Of a workload whose autoscaler seems to be in this file.
std::vector<Hold> holds_for_unparsed(const std::string& file);
// For a document that does not parse, such as a template: the autoscaler that it seems to be.
std::optional<UnreadAutoscaler> autoscaler_in_text(std::string_view text, const std::string& file);

// Flagger copies a Canary's target to NAME-primary, which serves. The target itself runs only while
// a release is tried.

// Adds the Canaries that only their primaries name, so that a cluster need not list them.
void infer_canaries(Inventory& inventory);

// Sets `served_by` on each target, and puts each primary out of reach. `workloads` are sorted.
void join_canaries(const Inventory& inventory, std::span<Workload> workloads);

}  // namespace snug
