#include "nodes/packing/simulation.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "nodes/packing/scheduler.h"

namespace snug {
namespace {

using Outcome = PoolSimulation::Outcome;

// Replicas that arrive together.
struct Arrival {
  int group = 0;
  int pods = 0;
  std::pair<double, double> rank;  // The highest comes first.
};

// "Largest" has no one meaning. By each, a pod that is larger in one resource and no smaller in the
// other comes first.
enum class Measure : std::uint8_t { kCpu, kMemory, kLargestShare, kSumOfShares };

// In a random order, a group's pods arrive in at most this many lots.
constexpr int kMostLots = 8;

std::pair<double, double> size_of(const Layout& layout, int group, Measure measure) {
  const auto share = [&](std::size_t resource) {
    return static_cast<double>(layout.compiled.request(group, resource)) /
           static_cast<double>(std::max<std::int64_t>(layout.allocatable[resource], 1));
  };
  const double cpu = share(kCpuColumn);
  const double memory = share(kMemoryColumn);
  if (measure == Measure::kCpu) return {cpu, memory};
  if (measure == Measure::kMemory) return {memory, cpu};
  if (measure == Measure::kSumOfShares) return {cpu + memory, 0};
  double largest = std::max(cpu, memory);
  for (std::size_t other = kPodsColumn + 1; other < layout.allocatable.size(); ++other) {
    largest = std::max(largest, share(other));
  }
  return {largest, cpu + memory};
}

// Nobody would call a pod large by its memory where CPU is what runs out.
Measure measure_of(const Layout& layout, int run) {
  const auto measure = static_cast<Measure>(run % kMeasuresOfSize);
  if (measure != Measure::kMemory) return measure;
  double memory_lead = 0;
  for (int group = 0; group < std::ssize(layout.counts); ++group) {
    const auto [memory, cpu] = size_of(layout, group, measure);
    memory_lead += (memory - cpu) * layout.counts[group];
  }
  return memory_lead > 0 ? measure : Measure::kCpu;
}

std::vector<Arrival> arrivals_of(const Layout& layout, const SimulationPlan& plan) {
  std::minstd_rand random(plan.run * 2246822519U + 1);
  const Measure measure = measure_of(layout, plan.run);

  // Any order is, by turns, the smallest first, whole groups at random, and their pods mixed.
  const bool any = plan.order == SimulationPlan::Order::kAny;
  const bool shuffled = any && plan.run % 3 != 0;
  const int lots = any && plan.run % 3 == 2 ? kMostLots : 1;
  std::vector<Arrival> arrivals;
  for (int group = 0; group < std::ssize(layout.counts); ++group) {
    const int count = layout.counts[group];
    for (int lot = 0; lot < std::min(count, lots); ++lot) {
      auto rank = size_of(layout, group, measure);
      const double luck = static_cast<double>(random()) / std::minstd_rand::max();
      rank.second += luck * 1e-12;  // Pods of one size come in any order.
      if (any) rank.first = shuffled ? luck : -rank.first;
      arrivals.push_back({group, (count + lots - 1 - lot) / lots, rank});
    }
  }
  std::ranges::stable_sort(arrivals, std::greater{}, &Arrival::rank);
  return arrivals;
}

// A Pending pod is tried again as long as others land, since they may be what it waits for.
PoolSimulation schedule(SimulatedScheduler& scheduler, std::vector<Arrival> waiting) {
  PoolSimulation trial;
  for (bool progress = true; progress && !waiting.empty();) {
    progress = false;
    trial = {};
    for (Arrival& arrival : waiting) {
      const int placed = scheduler.place(arrival.group, arrival.pods);
      progress = progress || placed > 0;
      arrival.pods -= placed;
      if (arrival.pods == 0) continue;
      const Unschedulable refusal = scheduler.refusal();
      if (refusal.more_nodes_help) {
        trial.outcome = Outcome::kTooFewNodes;
        trial.cause = refusal.cause;
        if (!refusal.other_pods_help) return trial;
      } else {
        if (trial.outcome == Outcome::kPlaced) trial.outcome = Outcome::kStuck;
        trial.stuck.push_back(
            {static_cast<std::size_t>(arrival.group), arrival.pods,
             fmt::format("is kept off by {} rules, however many nodes there are", refusal.rule)});
      }
    }
    std::erase_if(waiting, [](const Arrival& arrival) { return arrival.pods == 0; });
  }
  return trial;
}

PoolSimulation lose_each_node(SimulatedPool& pool, SimulatedScheduler& scheduler) {
  std::vector<std::vector<Arrival>> evicted(pool.size());
  for (const auto& [group, node] : pool.placed()) {
    std::vector<Arrival>& pods = evicted[node];
    if (pods.empty() || pods.back().group != group) pods.push_back({.group = group});
    ++pods.back().pods;
  }
  const std::size_t before = pool.placed().size();
  for (int node = 0; node < pool.size(); ++node) {
    pool.lose(node);
    PoolSimulation trial = schedule(scheduler, evicted[node]);
    if (trial.outcome != Outcome::kPlaced) return trial;
    pool.undo_until(before);
  }
  return {};
}

}  // namespace

PoolSimulation simulate_pool(const Layout& layout, int nodes, const SimulationPlan& plan) {
  SimulatedPool pool(layout, nodes);
  SimulatedScheduler scheduler(pool, plan.run / kMeasuresOfSize % 2 == 0, plan.run);
  PoolSimulation trial = schedule(scheduler, arrivals_of(layout, plan));
  if (trial.outcome != Outcome::kPlaced) return trial;
  if (plan.loses_a_node) return lose_each_node(pool, scheduler);
  if (plan.wants_fills) trial.fills = pool.fills();
  return trial;
}

}  // namespace snug
