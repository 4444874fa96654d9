#include "report/html/page.h"

#include <gmock/gmock.h>
#include "unit/analyses.h"

namespace snug::html::body_test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

NamedAnalysis oversized_in(const std::string& cluster) {
  Advice advice{.key = {{"shop", "api", "Deployment"}, "app"}, .replicas = 1, .reserving = 1};
  advice.current.requests = {1000, kGi};
  advice.suggested = Resources{.requests = {100, kGi}};
  advice.usage = Usage{.days = 7};
  return named(cluster, advised({advice}));
}

TEST(PageBody, CarriesItsWarningsAndSaysThatItIsIncomplete) {
  Report report{.title = "<b>", .warnings = {"cannot list <pods> & more"}};
  EXPECT_THAT(body_of(report), Not(HasSubstr("incomplete")));
  report.complete = false;
  EXPECT_THAT(body_of(report),
              AllOf(HasSubstr("<h1>&lt;b&gt;</h1>"), HasSubstr("This result is incomplete."),
                    HasSubstr("<li>cannot list &lt;pods&gt; &amp; more</li>")));
}

TEST(PageBody, NoPriceIsNotZero) {
  EXPECT_THAT(body_of(in_every_shape({oversized_in("")})),
              AllOf(HasSubstr("Unknown"), HasSubstr("No price is known"), Not(HasSubstr("$"))));
}

TEST(PageBody, ClustersShareOneTableAndCanBeToldApart) {
  const std::string body = body_of(in_every_shape({oversized_in("dev"), oversized_in("prod")}));
  EXPECT_THAT(body,
              AllOf(HasSubstr(R"([["dev"],["shop"],)"), HasSubstr(R"([["prod"],["shop"],)"),
                    HasSubstr("data-opens='prod/shop/Deployment/api/app'><b>prod/shop/api</b>")));
}

TEST(PageBody, AFileIsShownOnceAndKeepsItsTabs) {
  Report report{.yaml_file = "a:\t<1>\n"};
  EXPECT_THAT(body_of(report), AllOf(HasSubstr("The file"), HasSubstr("a:\t&lt;1&gt;\n")));
  report.sections = {{.blocks = {Code{"yaml", report.yaml_file}}}};
  EXPECT_THAT(body_of(report), AllOf(Not(HasSubstr("The file")), HasSubstr("a:\t&lt;1&gt;\n")));
}

}  // namespace snug::html::body_test
