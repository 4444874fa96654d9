#include "nodes/search.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "base/parallel.h"

namespace snug {
namespace {

std::int64_t pods_in(const std::vector<Misfit>& misfits) {
  std::int64_t pods = 0;
  for (const Misfit& misfit : misfits) pods += misfit.count;
  return pods;
}

// In whole millionths, so that two nodes at half the price of one tie with it.
double unit_price(const Candidate& candidate) {
  return std::max(std::round(candidate.price * 1e6), 1.0);
}

}  // namespace

std::vector<Found> cheapest(const Packer& packer, std::span<const Candidate> candidates,
                            std::size_t wanted) {
  if (candidates.empty()) return {};
  std::vector<int> bounds(candidates.size());
  std::vector<std::int64_t> left_out(candidates.size());
  parallel_for(candidates.size(), core_count(), [&](std::size_t index) {
    const NodeBound bound = packer.lower_bound(candidates[index].shape);
    bounds[index] = bound.nodes;
    left_out[index] = pods_in(bound.misfits);
  });
  const std::int64_t fewest = std::ranges::min(left_out);
  std::vector<std::size_t> order(candidates.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t index) { return left_out[index] > fewest; });
  std::ranges::stable_sort(
      order, {}, [&](std::size_t index) { return bounds[index] * unit_price(candidates[index]); });

  const auto rank = [&](const Found& one) {
    return std::tuple(one.packing.nodes * unit_price(candidates[one.candidate]), -one.packing.nodes,
                      one.candidate);
  };
  std::vector<Found> best;
  std::mutex guard;
  // A candidate that ties with the last is still packed, so no thread's timing changes the list.
  const auto affordable = [&](const Candidate& candidate) {
    const std::scoped_lock lock(guard);
    if (best.size() < wanted) return kMaxCount;
    return static_cast<int>(
        std::min<double>(std::get<0>(rank(best.back())) / unit_price(candidate), kMaxCount));
  };
  parallel_for(order.size(), core_count(), [&](std::size_t position) {
    const std::size_t index = order[position];
    const int most = affordable(candidates[index]);
    if (bounds[index] > most) return;
    auto packing = packer.pack_within(candidates[index].shape, most);
    if (!packing || pods_in(packing->misfits) > fewest) return;
    const std::scoped_lock lock(guard);
    best.push_back({index, std::move(*packing)});
    std::ranges::sort(best, {}, rank);
    if (best.size() > wanted) best.pop_back();
  });
  return best;
}

}  // namespace snug
