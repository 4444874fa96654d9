// The page of `-o html`, in a real browser.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "base/json.h"
#include "base/os/files.h"
#include "base/text.h"
#include "large_cluster_fixture.h"
#include "support/browser.h"
#include "support/stand_in.h"

namespace snug::page_test {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

constexpr const char* kNames = ".opener b";
constexpr const char* kSearch = ".containers input";

// Starting it takes longer than most tests.
Browser& browser() {
  static Browser shared;
  return shared;
}

class PageTest : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("chromium");
    SKIP_WITHOUT("chromedriver");
    if (program_path("chromium").starts_with("/snap/"))
      GTEST_SKIP() << "needs a chromium that can read /tmp, as a snap cannot";
    resize(1280);
  }

  static void resize(int width) {
    browser().devtools(
        "Emulation.setDeviceMetricsOverride",
        Doc::map({{"width", width}, {"height", 900}, {"deviceScaleFactor", 1}, {"mobile", false}}));
  }

  // Writes the command's page and opens the file.
  void open(const Arguments& arguments, int status = 0) {
    const SnugResult result = run_snug(arguments + Arguments{"--out", path_});
    ASSERT_EQ(result.status, status) << result.errors;
    browser().open("file://" + path_);
    browser().wait_for(".ready");
  }

  void expect_quiet() const {
    EXPECT_THAT(browser().console_messages(), IsEmpty());
    EXPECT_THAT(browser().requests(), ElementsAre("file://" + path_));
  }

  static std::string text(const std::string& selector) {
    return join(browser().texts(selector), "\n");
  }

  static void choose(const std::string& filter, const std::string& value) {
    browser().click(fmt::format("select[name={}] [value='{}']", filter, value));
  }

  static void sort_by(int column) {
    browser().click(fmt::format(".containers thead th:nth-child({}) button", column));
  }

  static bool scrolls_sideways() {
    return browser()
        .evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
        .is_true();
  }

  TempFolder folder_;
  std::string path_ = folder_.path("page.html");
};

TEST_F(PageTest, OpensOnTheFiguresOfTheJsonEvenWithNoScript) {
  const Doc document = run_snug({"demo", "report", "-o", "json"}).json();
  const Doc& summary = document["summary"];
  const StandIn server(
      [page = run_snug({"demo", "report", "-o", "html"}).output](const SeenRequest&) {
        // As a mail program shows it.
        return StandInReply{200, page, "text/html", {{"Content-Security-Policy", "sandbox"}}};
      });
  browser().open(server.url() + "/report.html");
  EXPECT_THAT(browser().texts(".scripted"), IsEmpty());
  EXPECT_THAT(
      browser().texts(".tile .figure"),
      ElementsAre(fmt::format("${} less a month",
                              -std::llround(*summary["monthly_change_within_reach"].number())),
                  fmt::format("{} of {} containers", summary["containers_in_danger"].text(),
                              summary["containers"].text())));
  EXPECT_THAT(text(".list"),
              AllOf(HasSubstr("OOM-killed"),
                    HasSubstr(summary["top_changes"].children().at(0)["workload"].text())));
  EXPECT_THAT(text(".notice"), HasSubstr("generated data"));
  EXPECT_THAT(browser().texts("nav a"), ElementsAre("Summary", "Containers", "Node pools",
                                                    "Fargate", "Findings", "DNS", "Owners"));
  EXPECT_THAT(browser().texts(kNames), SizeIs(*summary["containers"].integer()));
  EXPECT_THAT(browser().texts("#fit section:first-of-type .nodes:is(figure:first-child *) i"),
              SizeIs(7));
  const auto cpu = [&](const std::string& path) {
    return *document["pools"].children().at(0).at_path(path + ".cpu_millicores").number();
  };
  const double requested = cpu("workloads.requested") + cpu("daemonsets.requested");
  EXPECT_EQ(browser().texts(".key.cpu").at(0),
            fmt::format("CPU {:.0f}% requested", 100 * requested / cpu("allocatable")));
  EXPECT_THAT(server.requests(), SizeIs(1));
}

TEST_F(PageTest, TheTableFiltersSearchesSortsAndOpensByKeyboard) {
  open({"demo", "report"});
  choose("namespace", "data");
  EXPECT_THAT(browser().texts(kNames), ElementsAre("orders-db", "sales-export"));
  choose("pool", "memory");
  EXPECT_THAT(browser().texts(kNames), ElementsAre("orders-db"));
  choose("owner", "EKS add-on");
  EXPECT_THAT(text(".containers [role=status]"), StartsWith("0 matching"));
  choose("namespace", "");
  choose("pool", "");
  EXPECT_THAT(browser().texts(kNames), ElementsAre("aws-node", "coredns"));
  choose("owner", "");

  // By value: as text, 7736Mi would come before 906Mi.
  constexpr int kMemoryRequest = 5;
  sort_by(kMemoryRequest);
  sort_by(kMemoryRequest);
  EXPECT_EQ(text("[aria-sort=descending]"), "Mem request");
  EXPECT_EQ(browser().texts(kNames).at(0), "orders-db");

  browser().type(kSearch, "SHOP/image");
  EXPECT_THAT(browser().texts(kNames), ElementsAre("image-worker"));
  browser().type(".opener", kEnterKey);
  browser().wait_for("[aria-expanded=true]");
  browser().wait_for(".detail .memory svg .kill");
  EXPECT_THAT(browser().texts(".memory .tag"),
              AllOf(Contains("limit now 512Mi"), Contains("request now 512Mi"),
                    Contains(StartsWith("new limit")), Contains(StartsWith("new request"))));
  EXPECT_THAT(browser().texts(".cpu .area"), SizeIs(2));
  EXPECT_THAT(text(".detail"),
              AllOf(HasSubstr("Backtest"), HasSubstr("of the time"), HasSubstr("OOM-killed")));

  browser().devtools(
      "Browser.grantPermissions",
      Doc::map({{"permissions", Doc::list({"clipboardReadWrite", "clipboardSanitizedWrite"})}}));
  browser().type(".opener", std::string(kTabKey) + kEnterKey);
  const std::string explained = run_snug({"demo", "explain", "shop/image-worker"}).output;
  wait_until(
      "the copy",
      [] { return !browser().evaluate("navigator.clipboard.readText()").text().empty(); }, 60);
  EXPECT_EQ(browser().evaluate("navigator.clipboard.readText()").text(),
            explained.substr(explained.rfind("resources:\n")));

  // A link in the summary opens a row that the search hides.
  browser().click(".list:last-child a");
  browser().wait_for(".opener:focus[aria-expanded=true]");
  EXPECT_EQ(text(".opener:focus b"), "api");
  EXPECT_THAT(text(".detail"), HasSubstr("the target of HorizontalPodAutoscaler api"));

  resize(360);
  EXPECT_FALSE(scrolls_sideways());
  expect_quiet();
}

TEST_F(PageTest, EachCommandHasAPageThatFitsAPhone) {
  struct Case {
    Arguments command;
    const char* shows;
    int status = 0;
  };
  resize(360);
  for (const auto& [command, shows, status] :
       std::vector<Case>{{{"recommend"}, ".containers .opener"},
                         {{"explain", "shop/api"}, ".chart .area"},
                         {{"fit"}, ".nodes i"},
                         {{"check"}, "thead button", 1},
                         {{"fix"}, "pre .good"},
                         {{"defaults"}, ".copy"}}) {
    SCOPED_TRACE(command[0]);
    open(Arguments{"demo"} + command, status);
    EXPECT_THAT(browser().texts(shows), testing::Not(IsEmpty()));
    EXPECT_FALSE(scrolls_sideways());
    expect_quiet();
  }
}

TEST_F(PageTest, NamesStayTextAndWhatIsUnknownIsSaid) {
  const std::vector<std::string> names = {"</script><img src=x onerror=alert(1)>", "<!--<script>",
                                          "a'b&amp;\u2028c", "bell\a\x1b[2J",

                                          std::string(300, 'w')};
  std::string csv = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  for (const std::string& name : names) {
    for (int minute = 0; minute < 600; ++minute) {
      const bool is_gap = minute >= 200 && minute < 300;
      if (!is_gap)
        csv += fmt::format("{0},{1},{1},p,{1},0.2,1e8\n", 1'780'012'800 + 60 * minute, name);
    }
  }
  open({"report", "--usage", folder_.write("<img src=x>\xff.csv", csv)});
  EXPECT_THAT(browser().texts(".tile .figure"), Contains("Unknown"));
  EXPECT_THAT(text("#summary"), AllOf(HasSubstr("<img src=x>?.csv"), HasSubstr("1 warning"),
                                      HasSubstr("Left out: Owners, Node pools")));
  browser().evaluate("document.querySelectorAll('.opener').forEach(one => one.click())");
  browser().wait_for(".detail:last-child .area");
  sort_by(1);
  EXPECT_THAT(
      browser().texts(kNames),
      testing::UnorderedElementsAre(names[0], names[1], "a'b&amp;???c", "bell??[2J", names[4]));
  EXPECT_EQ(browser().evaluate("document.querySelectorAll('img, [onerror]').length").integer(), 0);
  // Two outlines, with the gap between them.
  EXPECT_EQ(browser()
                .evaluate("document.querySelector('.area').getAttribute('d').match(/M/g).length")
                .integer(),
            2);
  resize(360);
  EXPECT_FALSE(scrolls_sideways());
  browser().type(kSearch, "<!--");
  EXPECT_THAT(browser().texts(kNames), ElementsAre(names[1]));
  expect_quiet();
}

TEST_F(PageTest, ALargeClusterStaysSmallAndEveryRowCanBeReached) {
#ifdef __SANITIZE_ADDRESS__
  constexpr int kContainers = 400;  // The sanitizers would take minutes over the full size.
#else
  constexpr int kContainers = 10'000;
#endif
  open({"report", "--snapshot", write_large_snapshot(folder_, kContainers)});
  EXPECT_LT(read_file(path_).size(), 15'000'000);
  EXPECT_THAT(browser().texts(kNames), SizeIs(50));
  EXPECT_THAT(browser().texts("figure:first-child .nodes i"), SizeIs(kContainers / 10));
  const std::string whole = fmt::format("{} containers", fmt::group_digits(kContainers));
  browser().click(".containers .pager button:last-child");
  EXPECT_EQ(text(".containers [role=status]"), "51–100 of " + whole);

  const std::string last = fmt::format("service-{}-", kContainers / 2 - 1);
  browser().type(kSearch, last);
  EXPECT_THAT(browser().texts(kNames), AllOf(SizeIs(2), Each(StartsWith(last))));
  browser().click(".opener");
  browser().wait_for(".detail .memory .area");

  // Laying out so many rows would take longer than the rest of the test.
  const Doc printed = browser().evaluate(R"((() => {
    const search = document.querySelector('.containers input');
    search.value = '';
    search.dispatchEvent(new Event('input'));
    return ['beforeprint', 'afterprint'].map(name => {
      dispatchEvent(new Event(name));
      return document.querySelectorAll('.opener').length;
    });
  })())");
  EXPECT_THAT(printed.texts(), ElementsAre(std::to_string(kContainers), "50"));
  expect_quiet();
}

TEST_F(PageTest, ThePolicyStopsWhatTheChecksWouldNotice) {
  const StandIn server([](const SeenRequest&) { return StandInReply{}; });
  const std::string pixel = server.url() + "/pixel";
  const std::string intruder =
      fmt::format("<img src='{}'><script>console.error('it ran')</script>", pixel);
  browser().open("file://" + folder_.write("bare.html", intruder));
  EXPECT_THAT(browser().console_messages(), Contains(HasSubstr("it ran")));
  EXPECT_THAT(browser().requests(), Contains(pixel));
  EXPECT_THAT(server.requests(), SizeIs(1));

  browser().open(
      "file://" +
      folder_.write("guarded.html", run_snug({"demo", "dns", "-o", "html"}).output + intruder));
  EXPECT_THAT(browser().console_messages(),
              AllOf(SizeIs(2), Each(HasSubstr("Content Security Policy"))));
  EXPECT_THAT(server.requests(), SizeIs(1));
}

}  // namespace snug::page_test
