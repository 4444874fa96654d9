#include "platform/fargate.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "kube/pod_math.h"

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

std::optional<Total> billed_size_of(const Pod& pod) {
  const auto provisioned = provisioned_size(pod);
  return provisioned ? provisioned : billed_size(effective_request(admitted(*pod.spec, {})));
}

std::optional<Total> billed_size_of(const Workload& workload) {
  const auto newest = std::ranges::find_if(workload.pods, &Pod::is_active);
  const auto provisioned =
      newest != workload.pods.end() ? provisioned_size(**newest) : std::nullopt;
  return provisioned ? provisioned : billed_size(effective_request(workload.spec));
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
