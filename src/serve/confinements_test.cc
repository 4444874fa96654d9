#include "serve/confinements.h"

#include <gmock/gmock.h>

#include "demo/sample.h"
#include "serve/sample_trail.h"

namespace snug::confinements_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::shared_ptr<const Analysis>& sample() {
  static const auto kAnalysis = [] {
    const Dataset data{std::make_shared<ClusterState>(sample_state({}))};
    data.state->trail_of = sample_trail(*data.state, {});
    Warnings warnings;
    return std::make_shared<const Analysis>(
        analyze(data, {.jobs = {Job::kRecommend}, .is_overview = true}, warnings));
  }();
  return kAnalysis;
}

ServiceStatus troubled_status() {
  const Warnings warnings{{"listing pods in data failed", kSampledWarning}, true};
  return {
      std::make_shared<const Answer>(Answer{sample(), warnings, 7}), "data is away", 3, 1, 2, 9};
}

TEST(Confinements, AViewerLearnsThatSomethingFailedButNotWhat) {
  const Policy policy;
  const ServiceStatus seen = Confinements(policy).status_for(troubled_status(), {"shop"});
  EXPECT_THAT(seen.failure, testing::AllOf(HasSubstr("log"), Not(HasSubstr("data"))));
  EXPECT_THAT(seen.answer->warnings.messages,
              ElementsAre(kSampledWarning, HasSubstr("a read failed")));
  EXPECT_TRUE(seen.answer->warnings.incomplete);
  EXPECT_EQ(seen.answer->as_of, 7);
  EXPECT_EQ(seen.store_bytes, 0);
  for (const Advice& row : sample()->advice.rows) {
    EXPECT_EQ(seen.answer->analysis->state->trail_of(row.key).empty(),
              row.key.workload.ns != "shop");
  }
}

TEST(Confinements, PartsAreKeptOnlyForTheLatestAnswerAndUpToItsSize) {
  const Policy policy;
  Confinements parts(policy);
  const ServiceStatus status = troubled_status();
  const std::weak_ptr<const Answer> shop = parts.status_for(status, {"shop"}).answer;
  const std::weak_ptr<const Answer> data = parts.status_for(status, {"data"}).answer;
  parts.tidy(status.answer);
  EXPECT_EQ(parts.status_for(status, {"shop"}).answer, shop.lock());
  EXPECT_FALSE(data.expired());

  const std::weak_ptr<const Answer> all =
      parts.status_for(status, *parts.candidates(status.answer)).answer;
  EXPECT_TRUE(shop.expired() && data.expired());
  EXPECT_FALSE(all.expired());
  parts.tidy(troubled_status().answer);
  EXPECT_TRUE(all.expired());
}

TEST(SampleTrail, RunsOverWeeksUpToTodaysAdviceAndHasNewsInTheLast) {
  const ClusterState& state = *sample()->state;
  int old = 0;
  int resized_lately = 0;
  for (const Advice& row : sample()->advice.rows) {
    const std::vector<TrailPoint> trail = state.trail_of(row.key);
    EXPECT_TRUE(std::ranges::is_sorted(trail, {}, &TrailPoint::at));
    EXPECT_EQ(trail.back(), (TrailPoint{state.read_at, row.current, row.suggested}));
    if (trail.front().at < state.read_at - 28 * kDay) ++old;
    const auto week_ago =
        std::ranges::upper_bound(trail, state.read_at - 7 * kDay, {}, &TrailPoint::at);
    if (week_ago != trail.begin() && week_ago[-1].current != row.current) ++resized_lately;
  }
  EXPECT_GT(old, 10);
  EXPECT_GT(resized_lately, 0);
}

}  // namespace snug::confinements_test
