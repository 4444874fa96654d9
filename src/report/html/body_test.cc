#include "report/html/body.h"

#include <gmock/gmock.h>

#include "report/combined.h"
#include "report/views/recommend.h"

namespace snug::html::body_test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Report advised(const std::string& workload) {
  Advice advice{.key = {{"shop", workload, "Deployment"}, "app"}, .replicas = 1, .reserving = 1};
  advice.current.requests = {1000, kGi};
  advice.suggested = Resources{.requests = {100, kGi}};
  advice.usage = Usage{.days = 7};
  const ClusterState state(History{}, Scope{});
  return recommend_report({advice}, {}, {}, &state);
}

TEST(PageBody, CarriesItsWarningsAndSaysThatItIsIncomplete) {
  Report report{.title = "<b>", .warnings = {"cannot list <pods> & more"}};
  EXPECT_THAT(body_of(report), Not(HasSubstr("incomplete")));
  report.document.set("complete", false);
  EXPECT_THAT(body_of(report),
              AllOf(HasSubstr("<h1>&lt;b&gt;</h1>"), HasSubstr("This result is incomplete."),
                    HasSubstr("<li>cannot list &lt;pods&gt; &amp; more</li>")));
}

TEST(PageBody, NoPriceIsNotZero) {
  EXPECT_THAT(body_of(advised("api")),
              AllOf(HasSubstr("Unknown"), HasSubstr("No price is known"), Not(HasSubstr("$"))));
}

TEST(PageBody, ClustersShareOneTableAndCanBeToldApart) {
  const std::string body =
      body_of(combined_report({{"dev", advised("api")}, {"prod", advised("api")}}));
  EXPECT_THAT(body, AllOf(HasSubstr(R"([["dev"],["shop"],)"), HasSubstr(R"([["prod"],["shop"],)"),
                          HasSubstr("data-opens='1'><b>prod/shop/api</b>")));
}

TEST(PageBody, AFileIsShownOnceAndKeepsItsTabs) {
  Report report{.yaml_file = "a:\t<1>\n"};
  EXPECT_THAT(body_of(report), AllOf(HasSubstr("The file"), HasSubstr("a:\t&lt;1&gt;\n")));
  report.sections = {{.blocks = {Code{"yaml", report.yaml_file}}}};
  EXPECT_THAT(body_of(report), AllOf(Not(HasSubstr("The file")), HasSubstr("a:\t&lt;1&gt;\n")));
}

}  // namespace snug::html::body_test
