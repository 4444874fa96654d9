#include "sizing/backtest.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "cluster/served_history.h"
#include "sizing/holdout.h"

namespace snug {
namespace {

constexpr Bytes kDefaultNodeMemory = 16 * kGi;

struct Subject {
  ContainerKey key;
  const WorkloadContainer* own;
  SummaryPointer summary;
  Split split;
};

// Those that have days on both sides of the split. The rest are named in `result`.
std::vector<Subject> choose_subjects(const ClusterState& state, Backtest& result) {
  std::vector<Subject> all;
  int longest = 0;
  Seconds span = 0;
  for (const Workload* workload : state.workloads()) {
    for (const WorkloadContainer& own : workload->containers) {
      const ContainerKey key{workload->key, own.container.name};
      const SummaryPointer summary = history_of(state.history, *workload, key.container);
      if (state.history.failures.contains(workload->key)) {
        result.unread.push_back(key);
      } else if (summary == nullptr || summary->periods.empty()) {
        result.too_short.push_back(key);
      } else {
        all.push_back({key, &own, summary});
        longest = std::max(longest, whole_days(*summary));
        span = std::max(span, summary->periods.back().end() - summary->origin);
      }
    }
  }
  result.learn_days = days_to_learn(longest);

  std::vector<Subject> scored;
  for (Subject& subject : all) {
    if (const auto split = split_days(*subject.summary, result.learn_days)) {
      subject.split = *split;
      scored.push_back(subject);
    } else {
      result.too_short.push_back(subject.key);
    }
  }
  std::ranges::sort(result.too_short);
  if (!scored.empty()) return scored;
  if (all.empty() && !result.unread.empty()) {
    throw Error("no history could be read to backtest", "See the warnings for the cause");
  }
  throw Error(
      "too little history to backtest: " +
          (all.empty() ? "no container has any"
           : result.learn_days == 0
               ? fmt::format("the longest is {}, and over 2 days are needed", format_duration(span))
               : "no container has CPU and memory in both the earlier and the later days"),
      "Give more days with --history, --end or a longer usage file");
}

// The middle one of the cluster's nodes.
Amount typical_node_memory(const ClusterState& state) {
  const std::string& pool = state.scope().pool;
  std::vector<Bytes> sizes;
  for (const Node& node : state.inventory().nodes) {
    if (node.is_fargate() || node.allocatable.memory <= 0) continue;
    if (pool.empty() || node.pool() == pool) sizes.push_back(node.allocatable.memory);
  }
  if (sizes.empty()) return std::nullopt;
  std::ranges::sort(sizes);
  return sizes[sizes.size() / 2];
}

Score score_current(const Resources& now, const Aggregate& test) {
  const bool limited = now.limits.memory > 0;
  Score made = score({now.requests.cpu.value_or(0), now.requests.memory.value_or(0),
                      limited ? *now.limits.memory : kMaxAmount},
                     test);
  if (!limited) made.memory_limits = std::nullopt;
  return made;
}

ScoredContainer score_container(const Subject& subject, const Backtest& result,
                                const Settings& settings) {
  const Settings chosen = settings.for_container(subject.key);
  const Aggregate learn(subject.split.learn);
  const Aggregate test(subject.split.test);
  ScoredContainer made{subject.key, {subject.split.cut, test.days.back().start + kDay}};
  for (const StrategyScore& entrant : result.entrants) {
    if (entrant.name == kCurrent) {
      made.scores.push_back(score_current(subject.own->container.resources, test));
      continue;
    }
    const Settings own = entrant.name == chosen.strategy ? chosen : Settings{};
    made.scores.push_back(score(size_from(learn, strategy_named(entrant.name), own), test));
  }
  return made;
}

void add(Score& total, const Score& part) {
  total.containers += part.containers;
  for (const Resource which : kResources) {
    total.reserved[which] += part.reserved[which];
    total.used[which] += part.used[which];
  }
  total.memory_limits = total.memory_limits && part.memory_limits
                            ? std::optional(*total.memory_limits + *part.memory_limits)
                            : std::nullopt;
  total.cpu_demand += part.cpu_demand;
  total.cpu_minutes += part.cpu_minutes;
  total.cpu_minutes_above += part.cpu_minutes_above;
  total.days += part.days;
  total.days_above_request += part.days_above_request;
  total.days_above_limit += part.days_above_limit;
}

void total_entrants(const std::vector<Subject>& subjects, Backtest& result) {
  std::vector<const Summary*> summaries;
  for (const Subject& subject : subjects) summaries.push_back(subject.summary.get());
  const auto peaks = aligned_peaks(summaries, result.containers);
  parallel_for(result.entrants.size(), core_count(), [&](std::size_t index) {
    StrategyScore& entrant = result.entrants[index];
    std::vector<PackedContainer> packed;
    for (std::size_t i = 0; i < subjects.size(); ++i) {
      const Score& one = result.containers[i].scores[index];
      add(entrant.total, one);
      if (subjects[i].own->container.role == Role::kInit) continue;
      packed.push_back({static_cast<Bytes>(one.reserved.memory), Amount(one.memory_limits),
                        std::max(subjects[i].own->replicas, 1), peaks[i]});
    }
    entrant.node_risk = node_risk(packed, result.node_memory);
  });
}

}  // namespace

Backtest backtest(const ClusterState& state, const Settings& settings) {
  const Amount node = typical_node_memory(state);
  Backtest result{.chosen = settings.strategy,
                  .node_memory = node.value_or(kDefaultNodeMemory),
                  .node_from_cluster = node.has_value(),
                  .arrangements = kArrangements};
  if (state.has_objects) result.entrants.push_back({std::string(kCurrent)});
  for (const Strategy& strategy : all_strategies()) {
    result.entrants.push_back({std::string(strategy.name)});
  }
  const std::vector<Subject> subjects = choose_subjects(state, result);
  result.containers.resize(subjects.size());
  parallel_for(subjects.size(), core_count(), [&](std::size_t i) {
    result.containers[i] = score_container(subjects[i], result, settings);
  });
  for (const ScoredContainer& container : result.containers) {
    const auto days = static_cast<int>((container.test.end - container.test.start) / kDay);
    result.test_days = std::max(result.test_days, days);
  }
  total_entrants(subjects, result);
  return result;
}

}  // namespace snug
