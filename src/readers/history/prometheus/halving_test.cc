#include "history/prometheus/halving.h"

#include <gtest/gtest.h>

#include <map>

namespace snug::history_halving_test {

const std::vector<SeriesSelector> kPods = {{"m", {{"ns", {"a"}}, {"pod", {"p", "q", "r"}}}}};
constexpr Window kWeek = {0, 7 * kDay};

HttpError refusal(int status, const std::string& words) { return {status, words, "Wait"}; }

TEST(Halving, KnowsEachServersWordsForALimit) {
  for (const char* words : {
           "exceeded sample limit (50000000)",
           "query processing would load too many samples into memory in query execution",
           "query timed out in expression evaluation",
           "the query exceeded the maximum number of chunks (limit: 2000000 chunks)",
           "the query hit the aggregated chunks size limit",
           "rpc error: code = ResourceExhausted desc = received message larger than max",
           "cannot select more than -search.maxSamplesPerQuery=1000 samples",
       }) {
    for (const int status : {400, 500, 503})
      EXPECT_TRUE(hit_a_limit(refusal(status, words))) << words;
  }
  EXPECT_FALSE(hit_a_limit(refusal(429, "too many outstanding requests")));
  EXPECT_FALSE(hit_a_limit(refusal(400, "parse error")));
  EXPECT_FALSE(hit_a_limit(refusal(500, "the store is down")));
}

TEST(Halving, CoversEveryNameAndSecondOnceAndInOrder) {
  for (const HalveFirst first : {HalveFirst::kTime, HalveFirst::kSeries}) {
    std::map<std::string, Timestamp> reached;
    int requests = 0;
    ask_in_parts(kPods, kWeek, 30 * kDay, first, [&](const auto& selectors, Window part) {
      ++requests;
      const auto& pods = selectors[0].matchers[1].values;
      if (pods.size() > 1) throw refusal(422, "the query exceeded the maximum number of series");
      if (part.end - part.start > kDay) throw refusal(422, "too many samples");
      EXPECT_EQ(std::exchange(reached[pods[0]], part.end), part.start);
    });
    EXPECT_EQ(reached, (decltype(reached){{"p", kWeek.end}, {"q", kWeek.end}, {"r", kWeek.end}}));
    EXPECT_LE(requests, 30);
  }
}

TEST(Halving, SoonGivesUpOnALimitThatNothingPasses) {
  int requests = 0;
  const AskForPart refuse = [&](const auto&, Window) {
    ++requests;
    throw refusal(422, "limit");
  };
  EXPECT_THROW(ask_in_parts(kPods, kWeek, 30 * kDay, HalveFirst::kTime, refuse), HttpError);
  EXPECT_LE(requests, 15);
}

}  // namespace snug::history_halving_test
