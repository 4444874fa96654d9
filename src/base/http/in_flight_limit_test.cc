#include "base/http/in_flight_limit.h"

#include <gtest/gtest.h>

#include <condition_variable>
#include <list>
#include <mutex>

#include "base/error.h"
#include "base/http/http.h"
#include "base/http/retry_budget.h"
#include "base/parallel.h"
#include "support/error_of.h"
#include "support/stand_in.h"

namespace snug::base_in_flight_limit_test {

using namespace std::chrono_literals;
using Place = InFlightLimit::Place;

std::list<Place> take(InFlightLimit& limit, int count) {
  std::list<Place> places;
  for (int i = 0; i < count; ++i) places.emplace_back(limit);
  return places;
}

void answer(InFlightLimit& limit, int count, InFlightLimit::Clock::duration delay) {
  for (int i = 0; i < count; ++i) Place(limit).answered("/read", delay);
}

TEST(InFlightLimit, HalvesOnceForOneOverloadAndRecovers) {
  InFlightLimit limit;
  for (Place& place : take(limit, 6)) place.overloaded();
  EXPECT_EQ(limit.current(), 3U);
  for (int i = 0; i < 3; ++i) Place(limit).overloaded();
  EXPECT_EQ(limit.current(), 1U);
  answer(limit, 30, 10ms);
  EXPECT_EQ(limit.current(), 6U);
}

TEST(InFlightLimit, HalvesWhenRepliesSlowMarkedlyAndRecoversIfThatLasts) {
  InFlightLimit limit;
  answer(limit, 5, 300ms);
  for (Place& place : take(limit, 6)) place.answered("/read", 5s);
  EXPECT_EQ(limit.current(), 3U);
  answer(limit, 30, 5s);
  EXPECT_GE(limit.current(), 6U);
}

TEST(InFlightLimit, LeavesAHealthyServerAlone) {
  InFlightLimit limit;
  for (const auto delay : {1ms, 900ms, 2ms, 1900ms}) answer(limit, 1, delay);
  for (const auto delay : {8s, 12s, 3s}) Place(limit).answered("/heavy", delay);
  EXPECT_EQ(limit.current(), InFlightLimit::kMost);
}

TEST(InFlightLimit, AClientSendsFewerAtOnceAfterA429AndMoreAgainLater) {
  std::mutex mutex;
  std::condition_variable arrived;
  int at_once = 0;
  int most = 0;
  int refusals = 0;
  std::chrono::milliseconds hold = 30s;
  // Holds each request until four are there, or for `hold`.
  const StandIn server([&](const SeenRequest&) {
    std::unique_lock lock(mutex);
    most = std::max(most, ++at_once);
    arrived.notify_all();
    arrived.wait_for(lock, hold, [&] { return most == 4; });
    --at_once;
    if (refusals == 4) return StandInReply{.body = "{}"};
    if (++refusals == 4) {
      most = 0;
      hold = 100ms;
    }
    return StandInReply{429};
  });
  HttpClient client({.url = *parse_url(server.url(), "http")});
  const auto most_at_once = [&](std::size_t requests, std::size_t threads) {
    parallel_for(requests, threads, [&](std::size_t) { client.fetch_json({"/x"}); });
    return most;
  };
  EXPECT_LE(most_at_once(4, 4), 2);
  hold = 0ms;
  most_at_once(8, 1);
  hold = 30s;
  EXPECT_EQ(most_at_once(4, 4), 4);
}

TEST(RetryBudget, CountsRequestsThatFailSideBySideOnce) {
  RetryBudget retry_budget(27s);
  const auto start = RetryBudget::Clock::now();
  const auto fail = [&](auto from, auto to) {
    retry_budget.spend(start + from, start + to, std::make_exception_ptr(Error("down", "Wait")));
    return error_of([&] { retry_budget.throw_if_given_up(); });
  };
  for (int i = 0; i < 6; ++i) EXPECT_EQ(fail(0s, 10s), "no error");
  EXPECT_EQ(retry_budget.left(start + 60s, start + 62s), 15s);
  EXPECT_EQ(fail(60s, 77s), "down. Wait.");
}

}  // namespace snug::base_in_flight_limit_test
