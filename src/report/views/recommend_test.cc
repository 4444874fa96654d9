
#include <gmock/gmock.h>

#include "base/json.h"
#include "report/format.h"
#include "report/html/page.h"
#include "report/views/advice.h"
#include "sizing/advise.h"
#include "unit/analyses.h"
#include "unit/scenario.h"

namespace snug::report_recommend_test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Resources requests(Millicores cpu, Bytes memory) { return {.requests = {cpu, memory}}; }

Advice row(const std::string& name, Resources current, std::optional<Resources> suggested,
           int replicas = 1) {
  return {.key = {{"shop", name, "Deployment"}, "app"},
          .replicas = replicas,
          .reserving = replicas,
          .current = current,
          .suggested = suggested,
          .basis = suggested ? std::optional(Basis::kHistory) : std::nullopt};
}

Advice too_new(const std::string& name) {
  Advice advice = row(name, requests(100, kGi), std::nullopt);
  advice.reasons = {{Reason::Kind::kNote, "too new", "It has run for 2 hours."}};
  return advice;
}

Report report_of(const std::vector<Advice>& rows) {
  return in_every_shape({named("", advised(rows))});
}

std::string shown(const std::vector<Advice>& rows, const char* format = "table") {
  return format_named(format).render(report_of(rows), {});
}

TEST(RecommendView, PutsDangerFirstAndThenTheLargestChanges) {
  Advice killed = row("killed", requests(10, kMi), requests(10, 2 * kMi));
  killed.reasons = {{Reason::Kind::kDanger, "OOM-killed", "It was killed.", true}};
  Advice bare = row("bare", requests(10, kMi), requests(10, 9 * kGi));
  bare.reasons = {{Reason::Kind::kDanger, "no requests", "It has none."}};
  Advice held = row("held", requests(900, kGi), requests(900, kGi));
  held.provisional = requests(10, kGi);
  held.reasons = {{Reason::Kind::kHold, "under a week", "Wait."}};
  EXPECT_EQ(reasons_cell(held).text, "10m held: under a week");
  const Report report = report_of({
      bare,
      held,
      too_new("new"),
      row("fine", requests(10, kGi), requests(10, kGi)),
      row("short", requests(10, kGi), requests(9000, kGi)),
      row("six-gi", requests(10, 7 * kGi), requests(10, kGi)),
      row("one-core", requests(1010, kGi), requests(10, kGi)),
      row("many", requests(210, kGi), requests(10, kGi), 10),
      killed,
  });
  std::vector<std::string> order;
  for (const Doc& entry : report.document["containers"]) order.push_back(entry["workload"].text());
  EXPECT_THAT(order, ElementsAre("killed", "bare", "many", "one-core", "six-gi", "short", "held",
                                 "fine", "new"));
  std::vector<std::string> titles;
  for (const Section& section : report.sections) {
    if (section.is_shown(false)) titles.push_back(section.title);
  }
  EXPECT_THAT(titles,
              ElementsAre("", "In danger: being killed, crashing or throttled (1)",
                          "In danger: not hurt yet (1)", "Requesting more than they need (3)",
                          "Requesting too little, or nothing (1)", "Changes that are held back (1)",
                          "No change needed (1)", "No suggestion (1)", "Total over all replicas"));
}

TEST(RecommendView, LeadsWithKillsAndKeepsNotesFromCrowdingWarnings) {
  Advice large = row("large", requests(10, kGi), requests(10, 9 * kGi));
  large.reasons = {{Reason::Kind::kDanger, "above request", "It is above its request."},
                   {Reason::Kind::kCaution, "HPA", "Move the target."},
                   {Reason::Kind::kNote, "floor", "A floor set it."}};
  Advice killed = row("killed", requests(10, kMi), requests(10, 2 * kMi));
  killed.reasons = {{Reason::Kind::kDanger, "OOM-killed", "It was killed."}};
  killed.basis = Basis::kOom;
  EXPECT_THAT(shown({large, killed}),
              testing::ContainsRegex("OOM-killed\nshop/large.* above request; HPA\n"));
  EXPECT_THAT(shown({large}, "wide"), HasSubstr("Move the target. A floor set it.\n"));
}

TEST(RecommendView, TotalsCountRowsWithNoSuggestionOnBothSides) {
  Advice init = row("init", requests(4000, kGi), requests(10, kMi));
  init.reserving = 0;
  const std::vector rows = {row("web", requests(500, kGi), requests(100, kGi / 2), 3), init,
                            too_new("new")};
  EXPECT_THAT(shown(rows),
              testing::EndsWith("REQUESTS     CURRENT  SUGGESTED       CHANGE     %\n"
                                "CPU       1.60 cores       400m  -1.20 cores  -75%\n"
                                "Memory           4Gi      2.5Gi       -1.5Gi  -38%\n"
                                "1 container with no suggestion is counted at current values.\n"));
  EXPECT_EQ(compact(report_of(rows).document["totals"]["suggested"]),
            R"({"cpu_request_millicores":400,"memory_request_bytes":2684354560})");
}

TEST(RecommendView, ShowsALimitThatGoesAndNeverRoundsASuggestion) {
  Advice advice = row("web", requests(500, kGi), requests(500, 20490 * kMi));
  advice.current.limits.cpu = 1000;
  EXPECT_THAT(shown({advice}), testing::AllOf(HasSubstr("1 -> none"), HasSubstr("1Gi -> 20490Mi")));
}

TEST(RecommendView, GivesASharedReasonOnce) {
  const std::vector rows = {too_new("a"), too_new("b"), too_new("c"), too_new("d")};
  EXPECT_THAT(shown(rows), HasSubstr("4 containers: It has run for 2 hours.\n"
                                     "    shop/a/app, shop/b/app, shop/c/app, shop/d/app\n"));
  EXPECT_THAT(shown(rows, "wide"), HasSubstr("shop/d    app        It has run for 2 hours.\n"));
}

TEST(RecommendView, ShowsUsageWhenCurrentValuesAreUnknown) {
  Advice advice = row("web", {}, requests(120, 256 * kMi));
  advice.current_known = false;
  advice.usage = {.days = 7, .cpu_p95 = 110, .memory_max = 240 * kMi};
  const std::string text = shown({advice});
  EXPECT_THAT(text, HasSubstr("PODS  CPU P95  CPU REQUEST  MEM PEAK  MEM REQUEST  CONFIDENCE\n"));
  EXPECT_THAT(text, Not(testing::AnyOf(HasSubstr("->"), HasSubstr("none"), HasSubstr("CURRENT"))));
  EXPECT_TRUE(report_of({advice}).document["totals"]["current"].is_null());
}

TEST(RecommendView, DocumentKeepsToTheContract) {
  Advice advice = row("web", requests(500, kGi), requests(100, kMi), 2);
  advice.usage = {.days = 7, .cpu_p95 = 90.5, .memory_max = 1000};
  advice.hpa = {.target_percent = {50}, .suggested_target_percent = {80}};
  advice.owner = {Manager::kHelm, "shop"};
  const Report report = report_of({advice, too_new("new")});

  const Doc& web = report.document["containers"].children()[0];
  EXPECT_EQ(compact(web["suggested"]),
            R"({"cpu_request_millicores":100,"cpu_limit_millicores":null,)"
            R"("memory_request_bytes":1048576,"memory_limit_bytes":null})");
  EXPECT_EQ(compact(web["owner"]),
            R"({"manager":"helm","name":"shop","changeable":true,"reach":"here","setting":null})");
  EXPECT_EQ(web["basis"].text(), "history");
  EXPECT_EQ(web["usage"]["cpu_p95_millicores"].number(), 90.5);
  EXPECT_EQ(web["hpa"]["suggested_cpu_target_percent"].integer(), 80);

  const Doc& young = report.document["containers"].children()[1];
  for (const char* key : {"suggested", "basis", "usage", "hpa"}) {
    EXPECT_TRUE(young.find(key) != nullptr && young[key].is_null()) << key;
  }
  EXPECT_THAT(young["reasons"].texts(), ElementsAre("It has run for 2 hours."));
  EXPECT_THAT(shown({advice}, "csv"),
              HasSubstr("\nshop,Deployment,web,app,app,2,500,100,,,1073741824,1048576,,,90.5,"));
}

TEST(RecommendPage, ACanarysChartsShowItsPrimary) {
  ClusterState state = state_of(
      deployment_yaml("{requests: {cpu: 1}}") +
      "\n---\n{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: app}, spec: "
      "{targetRef: {kind: Deployment, name: app}}}");
  state.history.window = kScenarioWindow;
  state.history.summaries[{{"default", "app-primary", "Deployment"}, "main"}] = summary_of({{}});
  Analysis analysis = advised(advise(state, {}));
  analysis.state = std::make_shared<ClusterState>(std::move(state));
  const Report report = in_every_shape({named("", std::move(analysis))});
  EXPECT_THAT(html::detail_of(html::entries_of(report).at(0)),
              testing::ContainsRegex("data-chart.*data-chart"));
}

}  // namespace snug::report_recommend_test
