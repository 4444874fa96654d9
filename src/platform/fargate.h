#pragma once

#include <optional>
#include <vector>

#include "kube/resources.h"

// EKS Fargate runs each pod in a machine of a fixed size, and bills that size. AWS writes "GB", but
// pods that fill a size exactly show that it means GiB.
namespace snug {

// What Fargate adds to a pod's memory request, for the kubelet and the runtime.
constexpr Bytes kFargateOverhead = 256 * kMi;

// From the EKS user guide. By CPU, and then by memory.
const std::vector<Total>& fargate_sizes();

// The smallest size that holds a pod with this request. Nothing if none does.
std::optional<Total> billed_size(Total request);

// The most that a pod can request and still be billed this size.
constexpr Total largest_request(Total size) { return {size.cpu, size.memory - kFargateOverhead}; }

}  // namespace snug
