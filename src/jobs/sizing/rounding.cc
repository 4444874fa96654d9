#include "sizing/rounding.h"

#include <algorithm>
#include <bit>

namespace snug {
namespace {

// The distance to the next step from an amount on.
std::int64_t step_at(Resource which, std::int64_t amount) {
  if (which == Resource::kMemory) {
    // Eight steps to each doubling, and sixteen where the margin is too thin to pay for those.
    return std::max<Bytes>(
        std::bit_floor(static_cast<std::uint64_t>(amount)) / (amount < 2 * kGi ? 8 : 16), kMi);
  }
  constexpr std::pair<Millicores, Millicores> kSteps[] = {
      {20, 1}, {100, 5}, {300, 10}, {500, 25}, {1000, 50}, {4000, 100}, {8000, 250}, {16000, 500}};
  for (const auto& [below, step] : kSteps) {
    if (amount < below) return step;
  }
  return kCore;
}

}  // namespace

std::int64_t up_to_step(Resource which, std::int64_t amount) {
  return round_up(amount, step_at(which, amount));
}

std::int64_t nearest_step(Resource which, double wanted, double least) {
  const auto whole = static_cast<std::int64_t>(std::min<double>(wanted, kMaxAmount));
  const std::int64_t step = step_at(which, whole);
  const std::int64_t below = whole / step * step;
  return below >= least && wanted - below <= step / 2.0 ? below : below + step;
}

}  // namespace snug
