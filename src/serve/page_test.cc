#include "serve/page.h"

#include <gmock/gmock.h>

#include "unit/analyses.h"

namespace snug::served_page_test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string get(const View& view, const std::string& path, QueryParameters query = {}) {
  return page_reply(view, {.path = path, .query = std::move(query)}).body;
}

// Each container has an owner of its own. `trails_read` counts the calls for a trail.
View view_of(int containers, int& trails_read) {
  std::vector<Advice> rows;
  for (int index = 0; index < containers; ++index) {
    const std::string name = "api-" + std::to_string(10'000 + index);
    rows.push_back({.key = {{"team-" + std::to_string(index % 10), name, "Deployment"}, "app"},
                    .owner = {.manager = Manager::kHelm, .name = name}});
  }
  Analysis analysis = advised(std::move(rows));
  auto state = std::make_shared<ClusterState>(History{.window = {0, kDay}}, Scope{});
  state->trail_of = [&](const ContainerKey&) {
    ++trails_read;
    return std::vector<TrailPoint>{{1, {.requests = {500, kGi}}}};
  };
  analysis.state = state;
  return {.status = {std::make_shared<Answer>(
              Answer{.analysis = named("", std::move(analysis)).analysis})},
          .refresh = 5 * kMinute};
}

TEST(ServedPage, TheFirstScreenDoesNotGrowWithTheClusterAndReadsNoTrail) {
  int trails_read = 0;
  const View large = view_of(6000, trails_read);
  EXPECT_LT(get(large, "/").size(), get(view_of(600, trails_read), "/").size() + 100);
  EXPECT_THAT(get(large, "/page/view", {{"namespace", "team-3"}}),
              HasSubstr("\"Helm release api-15993\""));
  EXPECT_THAT(get(large, "/page/view", {{"open", "team-9/Deployment/api-15999/app"}}),
              HasSubstr("\"first\":5950,"));
  EXPECT_EQ(trails_read, 0);
  EXPECT_THAT(get(large, "/page/row", {{"id", "team-7/Deployment/api-10007/app"}}),
              HasSubstr("data-trail"));
  EXPECT_EQ(trails_read, 1);
  EXPECT_THAT(get(large, "/page/chapter", {{"id", "changes"}, {"search", "api-1001"}}),
              HasSubstr("Requests changed"));
  EXPECT_EQ(trails_read, 11);
  EXPECT_THAT(get(large, "/page/chapter", {{"id", "changes"}}),
              AllOf(HasSubstr("\"all\":2000,"), HasSubstr("the first 2,000 of 6,000 rows")));
  EXPECT_THROW(get(large, "/page/row", {{"id", "team-7/gone"}}), WebError);
  EXPECT_THROW(get(large, "/page/chapter", {{"id", "recommend"}}), WebError);
}

TEST(ServedPage, SaysTheAnswersAgeAndWhatFailed) {
  EXPECT_THAT(get({.status = {.failure = "no <pods>"}}, "/"),
              AllOf(HasSubstr("There is no answer yet."), HasSubstr("no &lt;pods&gt;")));
  int trails_read = 0;
  View view = view_of(1, trails_read);
  view.now = 4 * kMinute;
  EXPECT_THAT(get(view, "/page/status"),
              AllOf(HasSubstr("4 minutes old"), Not(HasSubstr("notice"))));
  view.now = 2 * kHour;
  EXPECT_THAT(get(view, "/page/status"),
              AllOf(HasSubstr("2 hours old"), HasSubstr("notice caution")));
}

}  // namespace snug::served_page_test
