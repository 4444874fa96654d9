#include <gtest/gtest.h>

#include "base/os/spool_file.h"
#include "base/parallel.h"
#include "sizing/advise.h"
#include "support/scoped_variable.h"
#include "unit/scenario.h"

namespace snug::summaries_test {

ContainerKey key_for(std::size_t number) { return {{"shop", std::to_string(number)}, "main"}; }

Summary full_summary() {
  Summary made = summary_of({{.millicores = [](int minute) { return 100 + minute % 70; },
                              .length = 3 * kDay,
                              .throttled = 0.25},
                             {.length = kHour}});
  made.kills = {{kScenarioEnd - kHour, 200 * kMi, "a-pod-with-a-rather-long-name", true}};
  made.holds = {{Resource::kMemory, "a label", "A reason.", "main"}};
  made.marks.high_water = 300 * kMi;
  return made;
}

// One that was read back is a new object each time.
bool is_in_memory(const Summaries& all, const ContainerKey& key) {
  const SummaryPointer first = all.find(key);
  return first == all.find(key);
}

TEST(Summaries, ThosePastTheBudgetLeaveMemoryAndComeBackTheSame) {
  Summaries all(100'000, make_spool_file());
  const Summary model = full_summary();
  const auto numbered = [&](std::size_t number) {
    Summary made = model;
    made.pods = static_cast<int>(number);
    return made;
  };
  parallel_for(100, 4, [&](std::size_t i) { all.put(key_for(i), numbered(i)); });
  int in_memory = 0;
  for (std::size_t i = 0; i < 100; ++i) {
    EXPECT_TRUE(*all.find(key_for(i)) == numbered(i)) << i;
    in_memory += is_in_memory(all, key_for(i)) ? 1 : 0;
  }
  EXPECT_GT(in_memory, 0);
  EXPECT_LT(in_memory, 25);
  EXPECT_EQ(all.find(key_for(100)), nullptr);
}

TEST(Summaries, WithNoTemporaryFileTheyStayInMemory) {
  const ScopedVariable folder("TMPDIR", "/no/such/folder");
  Summaries all(0, make_spool_file());
  all.put(key_for(0), full_summary());
  EXPECT_TRUE(is_in_memory(all, key_for(0)));
  EXPECT_TRUE(*all.find(key_for(0)) == full_summary());
}

TEST(Summaries, AChangeReachesNoCopy) {
  for (const std::size_t budget : {0, 1 << 20}) {
    Summaries all(budget, make_spool_file());
    all.put(key_for(0), full_summary());
    const Summaries copy = all;
    all[key_for(0)].kills.clear();
    EXPECT_TRUE(all.find(key_for(0))->kills.empty());
    EXPECT_EQ(all.find(key_for(0))->days.size(), 3);
    EXPECT_TRUE(*copy.find(key_for(0)) == full_summary());
  }
}

TEST(Summaries, AdviceIsTheSameFromATemporaryFile) {
  const auto advice_with = [](Summaries empty) {
    ClusterState state = state_of(deployment_yaml("{requests: {cpu: 1, memory: 1Gi}}"));
    give_history(state, "app", "main", summary_of({{.length = 9 * kDay}}));
    for (const auto& [key, entry] : state.history.summaries) empty.put(key, *entry.load());
    state.history.summaries = empty;
    return advise(state, {}, {}).at(0);
  };
  const Advice spooled = advice_with({0, make_spool_file()});
  ASSERT_TRUE(spooled.changes());
  EXPECT_TRUE(spooled.suggested == advice_with({}).suggested);
}

}  // namespace snug::summaries_test
