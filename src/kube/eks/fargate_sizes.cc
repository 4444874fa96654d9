#include "kube/eks/fargate_sizes.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace snug {
namespace {

struct SizeRange {
  Millicores cpu;
  int least_gb;
  int most_gb;
  int step_gb;
};

constexpr SizeRange kRanges[] = {{250, 1, 2, 1},      {500, 1, 4, 1},   {1000, 2, 8, 1},
                                 {2000, 4, 16, 1},    {4000, 8, 30, 1}, {8000, 16, 60, 4},
                                 {16'000, 32, 120, 8}};

}  // namespace

const std::vector<Total>& fargate_sizes() {
  static const std::vector<Total> kSizes = [] {
    std::vector<Total> sizes = {{250, 512 * kMi}};
    for (const SizeRange& range : kRanges) {
      for (int gb = range.least_gb; gb <= range.most_gb; gb += range.step_gb) {
        sizes.push_back({range.cpu, gb * kGi});
      }
    }
    return sizes;
  }();
  return kSizes;
}

std::optional<Total> billed_size(Total request) {
  for (const Total& size : fargate_sizes()) {
    const Total room = largest_request(size);
    if (request.cpu <= room.cpu && request.memory <= room.memory) return size;
  }
  return std::nullopt;
}

std::optional<Total> provisioned_size(const Pod& pod) {
  const std::string written = lower(trim(pod.meta.annotations["CapacityProvisioned"]));
  const std::size_t middle = written.find("vcpu");
  if (middle == std::string::npos || !written.ends_with("gb")) return std::nullopt;
  const std::string_view text = written;
  const auto cores = parse_number(trim(text.substr(0, middle)));
  const auto gb = parse_number(trim(text.substr(middle + 4, text.size() - middle - 6)));
  constexpr double kMost = 1e4;
  if (!(cores >= 0.25 && cores < kMost && gb >= 0.5 && gb < kMost)) return std::nullopt;
  return Total{std::llround(*cores * kCore), std::llround(*gb * kGi)};
}

PodBill pod_bill(const PodSpec& spec) {
  const Total request = effective_request(spec);
  const auto size = billed_size(request);
  return {request, size, size};
}

PodBill pod_bill(const Pod& pod, const Workload& workload) {
  PodBill bill = pod_bill(admitted_spec(pod, workload));
  if (const auto provisioned = provisioned_size(pod)) {
    bill.size = provisioned;
    bill.annotated = true;
  }
  return bill;
}

PodBill pod_bill(const Workload& workload) { return pod_bill(workload, workload.spec); }

PodBill pod_bill(const Workload& workload, const PodSpec& spec) {
  const PodBill bill = pod_bill(spec);
  // A new pod will get what one of the same calculated size got.
  for (const Pod* pod : workload.pods) {
    if (!pod->is_active() || !provisioned_size(*pod)) continue;
    const PodBill seen = pod_bill(*pod, workload);
    if (seen.calculated == bill.calculated) return {bill.request, seen.size, bill.calculated, true};
  }
  return bill;
}

std::optional<Trim> smallest_trim(Total request, Total need) {
  std::optional<Trim> best;
  double least_cut = 0;
  for (const Total& size : fargate_sizes()) {
    const Total room = largest_request(size);
    if (need.cpu > room.cpu || need.memory > room.memory) continue;
    const Total kept{std::min(request.cpu, room.cpu), std::min(request.memory, room.memory)};
    // Otherwise a smaller size holds what is kept, and has had its turn.
    if (kept == request || billed_size(kept) != size) continue;
    double cut = 0;
    for (const Resource which : kResources) {
      if (kept[which] == request[which]) continue;
      cut += 1 - static_cast<double>(kept[which]) / static_cast<double>(request[which]);
    }
    if (best && cut >= least_cut) continue;
    best = {kept, size};
    least_cut = cut;
  }
  return best;
}

}  // namespace snug
