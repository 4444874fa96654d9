#include "cost/highlights.h"

#include <algorithm>
#include <functional>

namespace snug {
namespace {

constexpr std::size_t kTopChanges = 10;

// What the team can free of all replicas' requests, in GiB or their worth of CPU.
double room_freed(const Advice& advice) {
  if (!advice.suggested || !advice.owner.changeable) return 0;
  double freed = 0;
  for (const Resource which : kResources) {
    if (advice.vpa_owned[which]) continue;
    const double less = static_cast<double>(advice.current.requests[which].value_or(0)) -
                        static_cast<double>(advice.suggested->requests[which].value_or(0));
    freed += which == Resource::kCpu ? less * kGibWorthACore / kCore : less / kGi;
  }
  return freed * advice.reserving;
}

}  // namespace

std::pair<double, double> Highlights::Container::gain() const {
  return {-change_within_reach.value_or(0), room_freed(*advice)};
}

void Highlights::add(std::string_view cluster, const Advice& advice) {
  const Container one{cluster, &advice, settled(monthly_change(advice, Reach::kTeam))};
  ++containers;
  if (advice.usage && advice.current_known && advice.suggested) ++judged;
  if (advice.is_being_hurt()) ++being_hurt;
  any_usage = any_usage || advice.usage;
  any_current = any_current || advice.current_known;
  any_suggestion = any_suggestion || advice.suggested;
  if (advice.in_danger()) in_danger.push_back(one);

  const auto gain = one.gain();
  if ((one.change_within_reach ? gain.first : gain.second) <= 0) return;
  top_changes.insert(std::ranges::upper_bound(top_changes, gain, std::greater(), &Container::gain),
                     one);
  if (top_changes.size() > kTopChanges) top_changes.pop_back();
}

}  // namespace snug
