// `snug serve` over HTTP, on the sample and on files.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

#include "base/json.h"
#include "base/text.h"
#include "base/time.h"
#include "result_fixture.h"
#include "service_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::service_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const Service& demo() {
  static const Service kDemo({"demo", "serve", "--allowed-host", "snug.test"});
  kDemo.wait_until_ready();
  return kDemo;
}

void expect_promtool_passes(const std::string& metrics) {
  const TempFolder folder;
  const auto result = run_program({{"sh", "-c", R"("$0" check metrics <"$1")",
                                    program_path("promtool"), folder.write("metrics", metrics)}});
  EXPECT_EQ(result->status, 0) << result->errors;
  std::set<std::string_view> series;
  for (const std::string_view line : split(trim(metrics), '\n')) {
    if (line.starts_with('#')) continue;
    EXPECT_TRUE(series.insert(line.substr(0, line.rfind(' '))).second) << line;
  }
}

TEST(ServedDemo, TheDocumentIsThatOfReportAndFiltersAsItsFlagsDo) {
  const Doc served = demo().get("/api/v1/report").json();
  const Doc written = run_snug({"demo", "report", "-o", "json"}).json();
  for (const Doc& part : written)
    EXPECT_TRUE(to_json(served[part.key()]) == to_json(part)) << part.key();
  EXPECT_EQ(served.children().size(), written.children().size() + 1);
  EXPECT_TRUE(served["generated"].is_true());
  EXPECT_EQ(served.at_path("service.refresh_failed").text(), "false");
  EXPECT_GE(served.at_path("service.age_seconds").integer(), 0);

  const Doc part = demo().get("/api/v1/report?namespace=shop&namespace=data").json();
  const Doc scoped = run_snug({"demo", "report", "-n", "shop,data", "-o", "json"}).json();
  for (const char* key : {"containers", "totals", "cost", "summary", "findings"}) {
    EXPECT_TRUE(to_json(part[key]) == to_json(scoped[key])) << key;
  }
  EXPECT_NE(to_json(part["totals"]), to_json(served["totals"]));
  EXPECT_THAT(row_names(demo().get("/api/v1/report?workload=shop/notifier,nothing").json()),
              ElementsAre("notifier/notifier"));
  for (const std::string query :
       {"ns=shop", "namespace=", "namespace=a/b", "workload=a//b", "workload=%ff"}) {
    EXPECT_EQ(demo().get("/api/v1/report?" + query).status, 400) << query;
  }
}

TEST(ServedDemo, TheMetricsGiveTheDocumentsNumbers) {
  SKIP_WITHOUT("promtool");
  expect_promtool_passes(demo().get("/metrics").body);
  const Doc document = demo().get("/api/v1/report").json();
  const auto of_worker = [](const std::string& name, const std::string& more = "") {
    return demo().metric(fmt::format(
        R"(snug_{}{{namespace="shop",workload_kind="Deployment",workload="image-worker",container="worker"{}}})",
        name, more));
  };
  const std::string cpu = R"(,resource="cpu",unit="core")";
  const std::string memory = R"(,resource="memory",unit="byte")";
  const Doc worker = row(document, "image-worker/worker");
  EXPECT_EQ(of_worker("current_request", cpu), 0.5);
  EXPECT_EQ(of_worker("current_limit", cpu), std::nullopt);
  EXPECT_EQ(of_worker("current_limit", memory), 512 << 20);
  EXPECT_EQ(of_worker("suggested_request", cpu),
            number_at(worker, "suggested.cpu_request_millicores") / 1000);
  EXPECT_EQ(of_worker("suggested_limit", memory),
            number_at(worker, "suggested.memory_limit_bytes"));
  EXPECT_EQ(of_worker("cut_held", R"(,resource="cpu")"), 1);
  EXPECT_EQ(of_worker("cut_held", R"(,resource="memory")"), 0);
  EXPECT_EQ(of_worker("container_in_danger"), 1);
  EXPECT_EQ(of_worker("container_replicas"), 2);

  const std::string text = demo().get("/metrics").body;
  const auto sum_of = [&](const std::string& name, const std::string& label = "") {
    double sum = 0;
    for (const std::string_view line : split(text, '\n')) {
      if (!line.starts_with(name + "{") || !contains(line, label)) continue;
      sum += parse_number(line.substr(line.rfind(' ') + 1)).value();
    }
    return sum;
  };
  const Doc& summary = document["summary"];
  EXPECT_NEAR(sum_of("snug_monthly_change", "USD"),
              number_at(summary, "monthly_change_within_reach"), 0.01);
  EXPECT_EQ(sum_of("snug_container_in_danger"), number_at(summary, "containers_in_danger"));
  EXPECT_EQ(sum_of("snug_findings", "warning"), number_at(summary, "findings.warning"));
  EXPECT_EQ(demo().metric("snug_last_refresh_timestamp_seconds"),
            parse_time(document.at_path("service.as_of").text()));
}

TEST(ServedDemo, AForeignHostGetsOnlyTheProbes) {
  for (const std::string host :
       {"evil.test", "localhost.evil.test", "127.0.0.1.evil.test:80", "192.0.2.1"}) {
    for (const char* path : {"/", "/page/x", "/api/v1/report", "/metrics"}) {
      EXPECT_EQ(demo().get(path, {"Host: " + host}).status, 403) << host << path;
    }
    EXPECT_EQ(demo().get("/healthz", {"Host: " + host}).body, "ok\n");
    EXPECT_EQ(demo().get("/readyz", {"Host: " + host}).body, "ok\n");
  }
  EXPECT_EQ(demo().get("/metrics", {"Host:"}).status, 400);
  for (const std::string host : {"localhost:1", "LOCALHOST", "[::1]:8080", "snug.test:443"}) {
    EXPECT_EQ(demo().get("/metrics", {"Host: " + host}).status, 200) << host;
  }
}

TEST(ServedDemo, ThePageSaysThatItIsGeneratedAndCannotBeFramedOrKept) {
  const Fetched page = demo().get("/");
  EXPECT_THAT(page.body, HasSubstr("generated data"));
  EXPECT_THAT(page.headers.at("content-security-policy"), HasSubstr("frame-ancestors 'none'"));
  EXPECT_EQ(page.headers.at("cache-control"), "no-store");
  EXPECT_EQ(page.headers.at("x-content-type-options"), "nosniff");
  EXPECT_EQ(demo().get("/nothing").status, 404);
}

TEST(Served, APortThatIsTakenIsNamed) {
  const std::string taken = fmt::format("127.0.0.1:{}", demo().port());
  expect_refusal(run_snug({"demo", "serve", "--listen", taken}),
                 {"cannot listen on " + taken, "--listen"});
}

TEST(Served, OddAndRepeatedNamesGiveValidMetrics) {
  SKIP_WITHOUT("promtool");
  const TempFolder folder;
  for (const char* file : {"a/api.yaml", "b/api.yaml"}) {
    folder.write(file, R"(
apiVersion: apps/v1
kind: Deployment
metadata: {name: "a\"}\\ 1\nforged 1", namespace: shop}
spec: {template: {spec: {containers: [{name: app, resources: {requests: {cpu: 250m}}}]}}})");
  }
  const Service service({"serve", "-f", folder.path()});
  service.wait_until_ready();
  const std::string metrics = service.get("/metrics").body;
  EXPECT_THAT(metrics, HasSubstr("unit=\"core\"} 0.25\n"));
  EXPECT_THAT(metrics, Not(HasSubstr("\nforged")));
  expect_promtool_passes(metrics);
  EXPECT_FALSE(service.get("/api/v1/report").json()["inputs"].children().empty());
}

TEST(Served, InALongReadItIsAliveButNotReadyAndASignalEndsItCleanly) {
  const StandIn silent(
      [](const SeenRequest&) { return StandInReply{.delivery = Delivery::kSilence}; });
  const TempFolder folder;
  const std::string file = folder.write(
      "api.yaml",
      "{apiVersion: v1, kind: Pod, metadata: {name: api}, spec: {containers: [{name: app}]}}");
  Service service({"serve", "-f", file, "--prometheus", silent.url(), "--request-timeout", "1h",
                   "--log-format", "json"});
  wait_until("the read", [&] { return !silent.requests().empty(); });
  EXPECT_EQ(service.get("/healthz").status, 200);
  for (const char* path : {"/readyz", "/api/v1/report"}) EXPECT_EQ(service.get(path).status, 503);
  EXPECT_EQ(service.metric("snug_refreshes_total"), 0);
  EXPECT_EQ(service.metric("snug_last_refresh_timestamp_seconds"), std::nullopt);

  EXPECT_EQ(service.stop(SIGTERM), 0);
  const std::string log = service.log();
  std::vector<std::string> events;
  for (const std::string_view line : split(trim(log), '\n')) {
    events.push_back(parse_json(std::string(line), "the log")["event"].text());
  }
  EXPECT_THAT(events, testing::IsSupersetOf({"listening", "stopping"}));
}

}  // namespace snug::testbed::service_test
