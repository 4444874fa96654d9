#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <vector>

#include "kube/resources.h"
#include "kube/workload.h"

// EKS Fargate runs each pod in a machine of a fixed size, and bills that size. AWS writes "GB", but
// pods that fill a size exactly show that it means GiB.
namespace snug {

// As in the annotation `CapacityProvisioned`: "0.25vCPU 0.5GB".
inline std::string fargate_size_name(Total size) {
  return fmt::format("{:g}vCPU {:g}GB", static_cast<double>(size.cpu) / kCore,
                     static_cast<double>(size.memory) / kGi);
}

// What Fargate adds to a pod's memory request, for the kubelet and the runtime.
constexpr Bytes kFargateOverhead = 256 * kMi;

// From the EKS user guide. By CPU, and then by memory.
const std::vector<Total>& fargate_sizes();

// The smallest size that holds a pod with this request. Nothing if none does. No other size that
// holds it has less of either resource, so at any rates it is also the cheapest.
std::optional<Total> billed_size(Total request);

// The most that a pod can request and still be billed this size.
constexpr Total largest_request(Total size) { return {size.cpu, size.memory - kFargateOverhead}; }

// From the pod's `CapacityProvisioned` annotation, such as "0.25vCPU 0.5GB".
std::optional<Total> provisioned_size(const Pod& pod);

// What one pod is billed for.
struct PodBill {
  Total request;
  std::optional<Total> size;        // Nothing if none holds it.
  std::optional<Total> calculated;  // The annotation outranks it.
  bool annotated = false;
};

// For an admitted pod that has never run.
PodBill pod_bill(const PodSpec& spec);
PodBill pod_bill(const Pod& pod, const Workload& workload);
// For its newest pod, injected containers included, or else for its template.
PodBill pod_bill(const Workload& workload);
// For another admitted pod in its place.
PodBill pod_bill(const Workload& workload, const PodSpec& spec);
inline std::optional<Total> billed_size_of(const Workload& workload) {
  return pod_bill(workload).size;
}

// What is left of a request after the largest cut that still counts as small: a tenth of its CPU
// and a quarter of its memory.
constexpr Total after_small_cut(Total request) {
  return {request.cpu - request.cpu / 10, request.memory - request.memory / 4};
}

// A cut in a pod's request that reaches a cheaper size.
struct Trim {
  Total request;  // After the cut.
  Total size;
};

// The one that cuts the least, as the sum of the shares cut from CPU and from memory, among those
// whose size holds `need`. Nothing if there is none. A pod that is too large is cut to fit.
std::optional<Trim> smallest_trim(Total request, Total need = {});

}  // namespace snug
