// The page's filter and its address, on a saved page and on the service's alike.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "page_fixture.h"
#include "report/views/money.h"

namespace snug::page_filter_test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

constexpr const char* kBars =
    "[...document.querySelectorAll('.bar')].map(one => one.style.cssText)";

TEST_P(PageTest, AFiltersHeadlineIsThatOfTheNamespacesOwnReport) {
  const auto headline = [] {
    return std::pair(text(kHeadline), browser().evaluate(kBars).texts());
  };
  std::map<std::string, decltype(headline())> expected;
  // Between them they have danger, Fargate, money out of reach and a container with no history.
  for (const char* name : {"shop", "partners", "kube-system", "platform"}) {
    open(save({"demo", "report", "-n", name}));
    expected[name] = headline();
  }
  for (const std::string& url : both_demos()) {
    SCOPED_TRACE(url);
    open(url);
    const auto whole = headline();
    for (const auto& [name, own] : expected) {
      EXPECT_NE(whole, own);
      choose("namespace", name);
      EXPECT_EQ(headline(), own);
      EXPECT_THAT(text(".strip"), AllOf(StartsWith("Only namespace " + name),
                                        HasSubstr(browser().texts(".tile .figure").at(0))));
    }
    press(".strip button");
    EXPECT_EQ(headline(), whole);
    EXPECT_THAT(browser().texts(".strip"), IsEmpty());
  }
}

TEST_P(PageTest, TheScriptWritesNumbersAsTheProgramDoes) {
  open(saved_demo());
  std::minstd_rand random(1);
  std::vector<std::string> calls;
  std::vector<std::string> expected;
  for (int round = 0; round < 2000; ++round) {
    // Round numbers of every size, among which are the exact halves.
    const auto total = static_cast<double>((random() % 2000) << (random() % 34));
    for (const Resource which : kResources) {
      calls.push_back(fmt::format("totalText('{}', {})", key_of(which), total));
      expected.push_back(total_cell(which, total).text);
    }
    const double money = static_cast<double>(random() % 100'000'000 >> (round % 20)) / 1000;
    calls.push_back(fmt::format("moneyText({}, 'EUR')", money));
    expected.push_back(money_cell(money, "EUR").text);
  }
  EXPECT_EQ(browser().evaluate(fmt::format("[window.{}]", join(calls, ", window."))).texts(),
            expected);
}

TEST_P(PageTest, TheScriptAndTheServiceAgreeOnAnyAddress) {
  for (const std::string query :
       {"status=Oversized&sort=a-month", "search=SHOP+istio", "pool=memory", "status=No+suggestion",
        "owner=EKS+add-on&sort=-container", "search=e&sort=-cpu-limit&page=9",
        "namespace=gone&sort=nothing&page=-1&open=nobody"}) {
    SCOPED_TRACE(query);
    const auto shown = [](const std::string& url) {
      open(url);
      expect_quiet(url.substr(0, url.find('?')));
      // Only the service has a trail.
      return std::tuple(text(kHeadline), text(".strip"), browser().texts(".opener"), text(kPager),
                        printed(".chapter:not(#changes) :is(h3, section tbody tr)"));
    };
    EXPECT_EQ(shown(saved_demo() + "#?" + query), shown(demo_service().url() + "/?" + query));
  }
}

TEST_P(PageTest, APrintHoldsOnlyWhatTheFilterCovers) {
  for (const std::string& url : both_demos()) {
    SCOPED_TRACE(url);
    open(url);
    EXPECT_THAT(printed("h3"), testing::IsSupersetOf({"Total over all replicas", "Coverage"}));
    choose("namespace", "partners");
    EXPECT_THAT(printed(".chapter section tbody th"),
                AllOf(Not(IsEmpty()), Each(StartsWith("partners/"))));
    EXPECT_THAT(printed("#check h3"), Each(StartsWith("fargate-")));
    EXPECT_THAT(printed("#owners h3"), testing::Contains(testing::EndsWith("2 in the filter")));
    EXPECT_THAT(printed(":is(#recommend, #fit, #dns) section"), IsEmpty());
    EXPECT_THAT(printed(".strip span"), ElementsAre(StartsWith("Only namespace partners: 2 of")));
  }
}

TEST_P(PageTest, ALinkAReloadAndBackKeepTheReadersChoices) {
  const auto state = [] {
    return std::tuple(
        browser().texts(kNames), text(".containers [aria-sort=descending]"),
        text("[aria-expanded=true] b"), browser().texts(".detail").size(),
        browser()
            .evaluate("[...document.querySelectorAll('.containers :is(input, select)')]"
                      ".map(one => one.value)")
            .texts());
  };
  for (const std::string& url : both_demos()) {
    SCOPED_TRACE(url);
    open(url);
    std::vector states = {state()};
    const auto keep = [&] {
      EXPECT_NE(state(), states.back());
      states.push_back(state());
    };
    choose("namespace", "shop");
    keep();
    search("ck");
    keep();
    sort_by("A month");
    states.push_back(state());
    sort_by("A month");
    keep();
    open_row("shop/Deployment/checkout/istio-proxy");
    keep();
    const std::string link = browser().evaluate("location.href").text();
    EXPECT_THAT(link, testing::EndsWith("?namespace=shop&search=ck&sort=-a-month&open=shop/"
                                        "Deployment/checkout/istio-proxy"));
    const auto last = states.back();

    browser().reload();
    settle();
    EXPECT_EQ(state(), last);
    for (states.pop_back(); !states.empty(); states.pop_back()) {
      browser().go_back();
      settle();
      EXPECT_EQ(state(), states.back());
    }
    open(link);
    EXPECT_EQ(state(), last);

    // A chapter's link keeps the filter, and its tables keep their own order.
    press(".strip button");
    choose("namespace", "shop");
    press("nav [href='#owners']");
    press("#owners thead button");
    press("#owners thead button");
    const std::vector<std::string> owners = browser().texts("#owners tbody th");
    browser().reload();
    settle();
    press("nav [href='#owners']");
    EXPECT_EQ(text("#owners [aria-sort=descending]"), "Workload");
    EXPECT_EQ(browser().texts("#owners tbody th"), owners);
    EXPECT_THAT(owners, AllOf(Not(IsEmpty()), Each(StartsWith("shop/"))));
    expect_quiet(url);
  }
}

}  // namespace snug::page_filter_test
