#include "platform/fargate.h"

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

}  // namespace snug
