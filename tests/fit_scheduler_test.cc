// The counts of `snug fit`, held against the real scheduler. `make bench` tries many more pools.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/pool_objects.h"
#include "support/pool_replay.h"

namespace snug::testbed::fit_scheduler_test {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

// One test, since each process that ran a part of it would start another control plane.
TEST(FitSchedulerTest, TheSuggestedNodesHoldEveryPodAndFewerThanTheLowerBoundDoNot) {
  SKIP_WITHOUT_CLUSTER();
  PoolReplayer replayer;
  for (const auto& [seed, largest] : {std::pair(2, Largest::kCpu), std::pair(6, Largest::kShare),
                                      std::pair(9, Largest::kMemory)}) {
    const Pool pool = generate_pool(seed, 6);
    EXPECT_THAT(replayer.replay(pool, ask_snug(pool, pool.candidate), largest).pending, IsEmpty())
        << "seed " << seed;
  }

  const Pool pool = generate_pool(2, 6);
  Offer too_few = ask_snug(pool, pool.candidate);
  too_few.nodes = too_few.lower_bound - 1;
  EXPECT_THAT(replayer.replay(pool, too_few, Largest::kCpu).pending,
              Contains(HasSubstr("nodes are available")));
}

TEST(FitSchedulerTest, TheGeneratedPoolsHoldEveryKindOfRule) {
  std::string manifests;
  for (int seed = 1; seed <= 13; ++seed) manifests += manifests_of(generate_pool(seed, 8));
  for (const char* rule : {"kind: DaemonSet", "initContainers:", "restartPolicy: Always", "limits:",
                           "overhead:", "nodeSelector:", "operator: In", "effect: NoSchedule",
                           "podAntiAffinity:", "podAffinity:", "DoNotSchedule", "ScheduleAnyway",
                           "hostPort: 808", kGpu, "claimName:"}) {
    EXPECT_NE(manifests.find(rule), std::string::npos) << rule;
  }
}

}  // namespace snug::testbed::fit_scheduler_test
