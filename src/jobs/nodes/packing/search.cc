#include "nodes/packing/search.h"

#include <algorithm>
#include <numeric>

namespace snug {
namespace {

using Outcome = PoolSimulation::Outcome;

// Chance matters most in a small pool, where runs are cheap.
constexpr std::int64_t kPodsInAllRuns = 80'000;
constexpr std::int64_t kMostRuns = 320;
constexpr std::int64_t kManyPods = 5000;
// Counts closer than this share are not told apart.
constexpr int kResolution = 100;
// With fewer runs than this, a count above the least gets one step more for the unseen ones.
constexpr int kTrustedRuns = 64;

int runs_for(const Layout& layout, const SimulationPlan& plan) {
  const auto pods = std::reduce(layout.counts.begin(), layout.counts.end(), std::int64_t{1});
  const std::int64_t budget = kPodsInAllRuns / (plan.wants_fills ? 1 : 4);
  if (pods > kManyPods) return kMeasuresOfSize;
  return static_cast<int>(std::clamp<std::int64_t>(budget / pods, 2 * kMeasuresOfSize, kMostRuns));
}

class Searcher {
 public:
  Searcher(const Layout& layout, SimulationPlan plan, int least, int most)
      : layout_(layout), plan_(plan), least_(least), most_(most), found_{.nodes = least} {}

  Search run() {
    const int runs = runs_for(layout_, plan_);
    // More nodes can be worse, as when they add a zone, so a new count must prove itself again.
    const int runs_after_raise = runs < kTrustedRuns ? 0 : runs / 2;
    const bool wants_fills = plan_.wants_fills;
    for (int until = runs; plan_.run < until; ++plan_.run) {
      plan_.wants_fills = wants_fills && plan_.run + 1 == until;
      if (places(found_.nodes)) continue;
      if (!raise()) return found_;
      if (found_.nodes > most_) break;
      until = std::max(until, plan_.run + 1 + runs_after_raise);
    }
    const int spare = runs < kTrustedRuns && found_.nodes > least_ ? found_.nodes / kResolution : 0;
    found_.nodes += spare;
    if (spare > 0 && wants_fills && found_.nodes <= most_ && !places(found_.nodes)) raise();
    if (found_.nodes > most_) found_.last.outcome = Outcome::kTooFewNodes;
    return found_;
  }

 private:
  bool places(int nodes) {
    found_.last = simulate_pool(layout_, nodes, plan_);
    if (found_.last.outcome == Outcome::kTooFewNodes) found_.cause = found_.last.cause;
    return found_.last.outcome == Outcome::kPlaced;
  }

  // After a failure: gallops to a count that this run passes, then narrows down by halves.
  // The limit only cuts this short, so that it never changes a count that is found.
  bool raise() {
    const int step = std::max(found_.nodes / kResolution, 1);
    int too_few = found_.nodes;
    for (int leap = step;; leap *= 2) {
      if (found_.last.outcome == Outcome::kStuck || too_few >= most_) return false;
      found_.nodes = too_few + leap;
      if (places(found_.nodes)) break;
      too_few = found_.nodes;
    }
    PoolSimulation passed = found_.last;
    while (found_.nodes - too_few > step && too_few < most_) {
      const int middle = std::midpoint(too_few, found_.nodes);
      if (places(middle)) {
        found_.nodes = middle;
        passed = found_.last;
      } else {
        too_few = middle;
      }
    }
    found_.last = std::move(passed);
    return true;
  }

  const Layout& layout_;
  SimulationPlan plan_;
  int least_;
  int most_;
  Search found_;
};

}  // namespace

Search search_nodes(const Layout& layout, SimulationPlan plan, int least, int most) {
  return Searcher(layout, plan, least, most).run();
}

}  // namespace snug
