// A Prometheus that is down, limited or failing. A failed read must never look like "no data".

#include <gmock/gmock.h>

#include <atomic>

#include "base/json.h"
#include "base/text.h"
#include "live_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::failed_read_test {

using testing::HasSubstr;

using FailedReadTest = LiveTest;

bool is_remote_read(const SeenRequest& request) { return request.path == "/api/v1/read"; }

TEST_F(FailedReadTest, AnUnreachablePrometheusIsNamed) {
  start_api();
  const std::string nowhere = "http://127.0.0.1:" + std::to_string(free_port());
  expect_refusal(recommend({"--prometheus", nowhere}), {"cannot reach", nowhere});
}

TEST_F(FailedReadTest, ARefusedLoginIsNotAnEmptyHistory) {
  start_api();
  const StandIn refusing([](const SeenRequest&) { return StandInReply{401}; });
  expect_refusal(recommend({"--prometheus", refusing.url()}), {refusing.url(), "login"});
  const StandIn page([](const SeenRequest&) { return StandInReply{200, "<html>", "text/html"}; });
  expect_refusal(recommend({"--prometheus", page.url()}), {page.url(), "login page"});
}

TEST_F(FailedReadTest, MissingUsageMetricsAreNamed) {
  start_api();
  const Prometheus prometheus({gauge_series({{"__name__", "up"}}, kLastDay, 1)});
  expect_refusal(recommend({"--prometheus", prometheus.url()}), {prometheus.url(), "container_"});
}

TEST_F(FailedReadTest, ANamespaceThatFailsIsNamedAndTheOtherIsSized) {
  const std::string failing = space;
  create_deployment("lost");
  History history = steady_usage(cluster->run_pods(space, 1).at(0), 200, 300);
  space = cluster->new_namespace();
  const Prometheus prometheus(history + steady_usage(start_api(), 200, 300));
  const StandIn front([&](const SeenRequest& request) {
    const StandInReply reply = forward(request, prometheus.url());
    const bool has_samples = contains(reply.body, "lost-") && reply.body.size() > 5000;
    return has_samples ? StandInReply{500, "the store is down", "text/plain"} : reply;
  });
  const SnugResult result =
      recommend({"--prometheus", front.url(), "--read-path", "query", "-n", failing});
  EXPECT_EQ(result.status, 3) << result.errors;
  EXPECT_THAT(to_json(result.json()["warnings"]),
              testing::AllOf(HasSubstr(failing), HasSubstr("the store is down")));
  expect_no_number(row(result.json(), "lost/app"));
  expect_sized_for(row(result.json(), "api/app"), 200, 300);
}

TEST_F(FailedReadTest, ACutReplyIsReadAgain) {
  const Prometheus prometheus(steady_usage(start_api(), 200, 300));
  std::atomic<int> large_replies = 0;
  const StandIn front([&](const SeenRequest& request) {
    StandInReply reply = forward(request, prometheus.url());
    if (reply.body.size() > 1000 && large_replies++ % 3 == 0)
      reply.cut_after = reply.body.size() / 2;
    return reply;
  });
  expect_sized_for(row(advice_from(front.url()), "api/app"), 200, 300);
  EXPECT_GT(large_replies, 3);
}

TEST_F(FailedReadTest, WithoutRemoteReadItUsesTheQueryApi) {
  const Prometheus prometheus(steady_usage(start_api(), 200, 300));
  const StandIn front([&](const SeenRequest& request) {
    return is_remote_read(request) ? StandInReply{404, "404 page not found", "text/plain"}
                                   : forward(request, prometheus.url());
  });
  const SnugResult result = recommend({"--prometheus", front.url()});
  EXPECT_EQ(result.status, 0) << result.errors;
  expect_sized_for(row(result.json(), "api/app"), 200, 300);
  EXPECT_TRUE(std::ranges::any_of(front.requests(), is_remote_read));
}

TEST_F(FailedReadTest, AQueryOverTheServersLimitIsSplit) {
  const Prometheus strict(steady_usage(start_api(), 200, 300, {kEnd - 3 * kDay, kEnd}),
                          {"--query.max-samples=1000"});
  const Doc api = row(advice_from(strict.url()), "api/app");
  expect_sized_for(api, 200, 300);
  EXPECT_NEAR(number_at(api, "usage.days"), 3, 0.05);
}

TEST_F(FailedReadTest, RequestsAreFewAtOnceAndDoNotGrowWithTheWorkloads) {
  History history;
  std::string pods;
  for (int i = 0; i < 60; ++i) {
    const std::string name = "pod-" + std::to_string(i);
    pods += "---\napiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\nspec: {" +
            kOneContainer + "}\n";
    history = history + steady_usage(name, 200, 300);
  }
  cluster->apply(space, pods);
  const Prometheus prometheus(history);
  std::atomic<int> at_once = 0;
  std::atomic<bool> crowded = false;
  const StandIn front([&](const SeenRequest& request) {
    if (++at_once > 6) crowded = true;
    StandInReply reply = forward(request, prometheus.url());
    --at_once;
    return reply;
  });
  const Doc result = advice_from(front.url(), {"--history", "1d"});
  expect_sized_for(row(result, "pod-59/app"), 200, 300);
  EXPECT_LT(front.requests().size(), 60U);
  EXPECT_FALSE(crowded);
}

}  // namespace snug::testbed::failed_read_test
