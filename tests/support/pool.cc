#include "support/pool.h"

#include <algorithm>

#include "support/pool_workloads.h"

namespace snug::testbed {
namespace {

struct Provider {
  const char* label;
  const char* region;
  const char* zone_prefix;
  const char* zone_suffixes;
};

constexpr Provider kEks = {"eks.amazonaws.com/nodegroup", "us-east-1", "us-east-1", "abc"};
constexpr Provider kAks = {"kubernetes.azure.com/agentpool", "eastus", "eastus-", "123"};
constexpr Provider kGke = {"cloud.google.com/gke-nodepool", "us-central1", "us-central1-", "abc"};

// A pool of one type, and the type that its owner asks about. The candidate's figures are rough:
// they only decide how many workloads are drawn.
struct Move {
  Provider provider;
  PoolMachine today;
  PoolMachine candidate;
};

const std::vector<Move>& moves() {
  static const PoolMachine m5 = {"m5.2xlarge", "amd64", {7910, 29900}, 58};
  static const PoolMachine gpu = {"g4dn.12xlarge", "amd64", {47810, 181000, 4}, 234};
  static const PoolMachine d4 = {"Standard_D4s_v5", "amd64", {3860, 15200}, 30};
  static const PoolMachine n2 = {"n2-standard-8", "amd64", {7910, 28300}, 110};
  static const std::vector<Move> all = {{kEks, m5, m5},
                                        {kEks, m5, {"m6i.xlarge", "amd64", {3920, 14500}, 58}},
                                        {kEks, m5, {"m5.large", "amd64", {1930, 6900}, 29}},
                                        {kEks, m5, {"c6i.2xlarge", "amd64", {7910, 14500}, 58}},
                                        {kEks, m5, {"t3.medium", "amd64", {1930, 3300}, 17}},
                                        {kEks,
                                         {"m6g.2xlarge", "arm64", {7910, 29900}, 58},
                                         {"c7g.xlarge", "arm64", {3920, 6700}, 58}},
                                        {kEks, gpu, gpu},
                                        {kAks, d4, d4},
                                        {kAks, d4, {"Standard_D2s_v3", "amd64", {1900, 7200}, 30}},
                                        {kAks,
                                         {"Standard_D8s_v5", "amd64", {7820, 31500}, 16},
                                         {"Standard_E4s_v5", "amd64", {3860, 31500}, 16}},
                                        {kGke, n2, {"e2-standard-4", "amd64", {3920, 13000}, 110}},
                                        {kGke, n2, {"n2-highcpu-8", "amd64", {7910, 6000}, 110}},
                                        {kGke,
                                         {"n2-standard-8", "amd64", {7910, 28300}, 16},
                                         {"n2-standard-8", "amd64", {7910, 28300}, 16}}};
  return all;
}

Pool empty_pool(Dice& dice, const Move& move, int zones) {
  Pool pool{.label = move.provider.label,
            .region = move.provider.region,
            .tainted = dice.percent(30),
            .today = move.today,
            .candidate = move.candidate.instance};
  for (int zone = 0; zone < zones; ++zone) {
    pool.zones.push_back(std::string(move.provider.zone_prefix) +
                         move.provider.zone_suffixes[zone]);
  }
  pool.daemon_sets = generate_daemon_sets(dice, pool);
  return pool;
}

// Whether the sums alone need that many nodes.
bool fills(const Pool& pool, const PoolMachine& machine, int nodes) {
  const auto is_full = [&](std::int64_t PoolSize::*resource) {
    std::int64_t sum = 0;
    for (const auto& set : pool.daemon_sets) sum += nodes * (set.size.*resource);
    for (const auto& workload : pool.workloads)
      sum += workload.replicas * (workload.size.*resource);
    return sum > nodes * (machine.allocatable.*resource);
  };
  return is_full(&PoolSize::millicores) || is_full(&PoolSize::mebibytes) ||
         is_full(&PoolSize::gpus) ||
         pool.pod_count() > nodes * (machine.pod_limit - std::ssize(pool.daemon_sets));
}

}  // namespace

int Pool::pod_count() const {
  int count = 0;
  for (const PoolWorkload& workload : workloads) count += workload.replicas;
  return count;
}

Pool generate_pool(std::uint32_t seed, int nodes) {
  Dice dice(seed);
  const Move& move = moves()[seed % moves().size()];
  Pool pool = empty_pool(dice, move, dice.one_of({1, 2, 3, 3, 3}));
  pool.seed = seed;
  while (!fills(pool, move.candidate, nodes - 1)) {
    pool.workloads.push_back(generate_workload(dice, pool, move.candidate.allocatable, nodes));
  }
  return pool;
}

Pool generate_pool_of_pods(int pods) {
  constexpr int kNodesThatRulesAssume = 60;
  Dice dice(0);
  const Move& move = moves().front();
  Pool pool = empty_pool(dice, move, 3);
  for (int left = pods; left > 0; left -= pool.workloads.back().replicas) {
    PoolWorkload workload =
        generate_workload(dice, pool, move.candidate.allocatable, kNodesThatRulesAssume);
    workload.replicas = std::min(workload.replicas, left);
    pool.workloads.push_back(std::move(workload));
  }
  return pool;
}

}  // namespace snug::testbed
