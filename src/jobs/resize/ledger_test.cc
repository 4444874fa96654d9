#include "resize/ledger.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sizing/advise.h"
#include "unit/scenario.h"

namespace snug::resize_ledger_test {

constexpr Timestamp kRollout = kScenarioEnd - kDay;

void refresh(LedgerPage& page, const char* memory, Timestamp now,
             const std::vector<Kill>& kills = {}) {
  ClusterState state =
      state_of(deployment_yaml(fmt::format("{{requests: {{cpu: 110m, memory: {}}}}}", memory)));
  Summary summary = summary_of({{}});
  summary.kills = kills;
  give_history(state, "app", "main", summary);
  Advice row = advise(state, {}).at(0);
  row.rates = {0, 0.01};
  keep_score(page, row, state, now);
}

TEST(Ledger, ARolloutOfTheAdviceIsScoredAndAKillAfterItIsAMiss) {
  LedgerPage page;
  for (int i = 0; i < 2; ++i) refresh(page, "1216Mi", kRollout - kHour);
  EXPECT_TRUE(page.entries.empty());
  refresh(page, "192Mi", kRollout);
  refresh(page, "192Mi", kRollout + 4 * kHour, {{kRollout - kHour, kGi, "old"}});
  ASSERT_EQ(page.entries.size(), 1);
  EXPECT_TRUE(page.entries[0].was_advised);
  EXPECT_EQ(predicted_change(page.entries[0]), (Total{0, -2 * kGi}));
  EXPECT_EQ(monthly_value(observed_change(page.entries[0]), page.entries[0]), -14.6);
  EXPECT_EQ(miss_of(page.entries[0]), "");

  refresh(page, "192Mi", kRollout + 5 * kHour, {{kRollout + kHour, kGi, "new"}});
  refresh(page, "1216Mi", kRollout + 6 * kHour);
  EXPECT_EQ(miss_of(page.entries.at(0)), "killed, taken back");
  refresh(page, "1216Mi", kRollout + 60 * kDay);
  EXPECT_TRUE(page.entries.empty());
}

TEST(Ledger, ACutBelowTheAdviceIsNotSnugsMissButASavingThatNeverCameIs) {
  LedgerPage page;
  refresh(page, "1Gi", kRollout - kHour);
  refresh(page, "64Mi", kRollout, {{kRollout, kGi, "new"}});
  LedgerEntry entry = page.entries.at(0);
  EXPECT_EQ(entry.kills, 1);
  EXPECT_EQ(miss_of(entry), "");
  entry.reserved_after = entry.reserved_before;
  entry.until += kDay;
  EXPECT_EQ(miss_of(entry), "under half of the cut came");
}

}  // namespace snug::resize_ledger_test
