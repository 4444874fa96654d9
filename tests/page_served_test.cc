// What only the service's page does, in a real browser.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

#include "base/os/files.h"
#include "base/text.h"
#include "large_cluster_fixture.h"
#include "page_fixture.h"
#include "support/stand_in.h"

namespace snug::page_served_test {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

// The page asks by itself only every 15 seconds, and when its tab comes back.
constexpr const char* kPoll = "document.dispatchEvent(new Event('visibilitychange'))";

TEST_P(PageTest, TheServedPageWorksUnderAProxysPathAndAsksNobodyElse) {
  const std::string prefix = "/tools/snug";
  const StandIn proxy([&, origin = demo_service().url()](SeenRequest request) {
    if (!request.target.starts_with(prefix + "/")) return StandInReply{404};
    request.target.erase(0, prefix.size());
    request.headers.clear();
    return forward(request, origin);
  });
  const std::string url = proxy.url() + prefix + "/";
  open(url);
  EXPECT_THAT(text(".age"), StartsWith("This answer is "));
  EXPECT_THAT(browser().requests(), testing::ElementsAre(url));
  choose("namespace", "shop");
  open_row("shop/Deployment/api/api");
  EXPECT_THAT(browser().texts(".detail .area"), Not(IsEmpty()));
  press("nav [href='#check']");
  EXPECT_THAT(text("#check"), HasSubstr("shop/image-worker"));
  browser().evaluate(kPoll);
  settle();
  EXPECT_THAT(browser().texts(".notice.danger"), IsEmpty());
  expect_quiet(url);

  const StandIn other([](const SeenRequest&) { return StandInReply{}; });
  EXPECT_EQ(
      browser()
          .evaluate(fmt::format(
              "fetch('{}', {{mode: 'no-cors'}}).then(() => 'sent', () => 'stopped')", other.url()))
          .text(),
      "stopped");
  EXPECT_THAT(other.requests(), IsEmpty());
}

TEST_P(PageTest, TheServedPageShowsTheWeeksBehindAndTheCutsAhead) {
  const std::string url = demo_service().url() + "/";
  open(url + "?open=shop/Deployment/api/api");
  EXPECT_THAT(browser().texts(".detail .steps"), SizeIs(4));
  EXPECT_EQ(text(".cpu[data-trail] .readout"), "Now: request 2, advice 1100m");
  browser().type(".cpu[data-trail] svg", kHomeKey);
  EXPECT_THAT(text(".cpu[data-trail] .readout"), StartsWith("From 2026-"));
  press("nav [href='#changes']");
  EXPECT_THAT(browser().texts("#changes tbody tr"), Not(IsEmpty()));
  press("nav [href='#waiting']");
  EXPECT_THAT(text("#waiting"), AllOf(HasSubstr("shop/search"), HasSubstr("do not apply it")));
  EXPECT_THAT(browser().texts("#waiting .copy"), IsEmpty());
  expect_quiet(url);

  open(saved_demo() + "#?open=shop/Deployment/api/api");
  EXPECT_THAT(browser().texts("#changes, [data-trail]"), IsEmpty());
}

std::string pods(int first, int last, const char* cpu) {
  std::string yaml;
  for (int index = first; index <= last; ++index) {
    yaml +=
        fmt::format(R"(--- {{apiVersion: v1, kind: Pod, metadata: {{namespace: shop, name: pod-{}}},
  spec: {{containers: [{{name: app, resources: {{requests: {{cpu: {}, memory: 1Gi}}}}}}]}}}}
)",
                    index, cpu);
  }
  return yaml;
}

TEST_P(PageTest, ANewerAnswerKeepsTheReadersPlaceAndAFailureIsShown) {
  std::string csv = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  for (int minute = 0; minute < 600; minute += 5)
    csv += fmt::format("{},shop,pod-60,pod-60,app,0.2,1e8\n", 1'780'012'800 + 60 * minute);
  const std::string objects = folder_.write("pods.yaml", pods(30, 90, "1"));
  Service service(
      {"serve", "-f", objects, "--usage", folder_.write("usage.csv", csv), "--refresh", "1s"});
  service.wait_until_ready();
  open(service.url() + "/?sort=container&open=shop/Pod/pod-60/app");
  const auto place = [] {
    return *browser()
                .evaluate("document.querySelector('.opener:focus').getBoundingClientRect().top")
                .number();
  };
  const auto refresh = [&] {
    service.wait_for_refresh();
    browser().evaluate(kPoll);
    settle();
  };
  const double before = place();
  EXPECT_EQ(text(kPager), "1–50 of 61 containers");

  // So many new rows come before it that it moves to the next page.
  write_file(objects, pods(1, 90, "2"));
  refresh();
  EXPECT_EQ(text(kPager), "51–90 of 90 containers");
  EXPECT_EQ(text(".opener:focus[aria-expanded=true] b"), "pod-60");
  EXPECT_NEAR(place(), before, 1);
  EXPECT_THAT(browser().texts(".detail .cpu .tag"), Contains("request 2"));

  write_file(objects, "");
  refresh();
  EXPECT_THAT(text(".notice.danger"), StartsWith("The last refresh failed."));
  EXPECT_EQ(text(kPager), "51–90 of 90 containers");
  EXPECT_NEAR(place(), before, 1);

  service.stop(SIGTERM);
  browser().evaluate(kPoll);
  settle();
  EXPECT_THAT(text(".notice.danger"), StartsWith("This page cannot be brought up to date"));
  EXPECT_THAT(browser().texts(".age"), IsEmpty());
}

TEST_P(PageTest, TheServiceSendsALargeClusterInPages) {
  static const TempFolder kFolder;
  static const std::string kSnapshot = write_large_snapshot(kFolder, 200);
  const Service service({"serve", "--snapshot", kSnapshot, "--refresh", "1h"});
  service.wait_until_ready();
  const std::string first = service.get("/?sort=container").body;
  EXPECT_TRUE(contains(first, "service-24-"));
  EXPECT_FALSE(contains(first, "data-chart='"));
  open(service.url() + "/?sort=container");
  EXPECT_THAT(browser().requests(), SizeIs(1));
  press(".containers .pager button:last-child");
  EXPECT_EQ(text(kPager), "51–100 of 200 containers");
  EXPECT_THAT(browser().texts(kNames).at(0), StartsWith("service-25-"));
  EXPECT_THAT(printed(kNames), SizeIs(200));
  search("e-99-");
  EXPECT_THAT(browser().texts(kNames), AllOf(SizeIs(2), Each(StartsWith("service-99-"))));
  press(".opener");
  EXPECT_THAT(browser().texts(".detail .memory .area"), SizeIs(1));
  expect_quiet(service.url());
}

}  // namespace snug::page_served_test
