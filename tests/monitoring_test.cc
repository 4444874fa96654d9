// The dashboard and the alert rules, on a real Prometheus that scrapes `snug demo serve`.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <regex>

#include "base/json.h"
#include "base/os/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "result_fixture.h"
#include "service_fixture.h"
#include "support/prometheus.h"

namespace snug::testbed::monitoring_test {

using testing::IsEmpty;
using testing::Not;

std::string monitoring_file(const std::string& name) {
  return read_file(source_path("deploy/chart/monitoring/" + name));
}

// As Grafana fills in the variables.
std::string filled(const std::string& query, const std::string& space,
                   const std::string& workload) {
  return std::regex_replace(std::regex_replace(query, std::regex("\\$namespace"), space),
                            std::regex("\\$workload"), workload);
}

class Scraped {
 public:
  Scraped() {
    service_.wait_until_ready();
    const std::string config = fmt::format(
        "scrape_configs: [{{job_name: snug, scrape_interval: 1s, honor_labels: true, "
        "static_configs: [{{targets: ['127.0.0.1:{}'], labels: {{namespace: snug, pod: a}}}}]}}]",
        service_.port());
    prometheus_.emplace(Arguments{"prometheus", "--config.file=" + folder_.write("config", config),
                                  "--storage.tsdb.path=" + folder_.path("data"),
                                  "--web.listen-address=" + address_});
    prometheus_->wait_until_ready([&] {
      return answers("http://" + address_, "/-/ready") &&
             !ask("count_over_time(snug_build_info[1h]) >= 2").children().empty();
    });
  }

  Doc ask(const std::string& query) const {
    const std::string reply =
        download("http://" + address_, {.path = "/api/v1/query", .query = {{"query", query}}});
    return parse_json(reply, "Prometheus's reply").at_path("data.result");
  }

  double number(const std::string& query) const {
    return std::stod(ask(query).children().at(0)["value"].texts().at(1));
  }

  void expect_every_query_to_give_data() const {
    ASSERT_THAT(dashboard_["panels"].children(), Not(IsEmpty()));
    for (const Doc& panel : dashboard_["panels"]) {
      for (const Doc& target : panel["targets"]) {
        const std::string query = filled(target["expr"].text(), ".*", ".*");
        EXPECT_THAT(ask(query).children(), Not(IsEmpty())) << query;
      }
    }
    for (const Doc& variable : dashboard_.at_path("templating.list")) {
      if (variable["type"].text() != "query") continue;
      const std::string query =
          std::regex_replace(filled(variable["query"].text(), "shop", ""),
                             std::regex("label_values\\((.*), (\\w+)\\)"), "count by ($2) ($1)");
      EXPECT_GT(ask(query).children().size(), 1) << query;
    }
  }

  void expect_the_figures_of_the_report(const std::string& space) const {
    const Doc report =
        service_.get(space == ".*" ? "/api/v1/report" : "/api/v1/report?namespace=" + space).json();
    const auto shown = [&](const std::string& title, std::size_t index = 0) {
      for (const Doc& panel : dashboard_["panels"]) {
        if (panel["title"].text() != title) continue;
        return number(filled(panel["targets"].children().at(index)["expr"].text(), space, ".*"));
      }
      throw std::runtime_error("no panel is called " + title);
    };
    const auto total = [&](const std::string& path) { return number_at(report["totals"], path); };
    EXPECT_NEAR(shown("Monthly change"), number_at(report, "cost.monthly_change_within_reach"),
                0.1);
    EXPECT_EQ(shown("In danger"), std::ranges::count_if(report["containers"], [](const Doc& one) {
                return one["danger"].text() == "true";
              }));
    EXPECT_NEAR(shown("CPU requests, in cores") * 1000, total("current.cpu_request_millicores"), 1);
    EXPECT_EQ(shown("Memory requests", 1), total("suggested.memory_request_bytes"));
    EXPECT_NEAR(shown("Cores to free") * 1000,
                total("current.cpu_request_millicores") - total("suggested.cpu_request_millicores"),
                1);
  }

  // The rules' unit tests make up their own series, so they cannot tell that snug has them.
  void expect_the_rules_to_use_real_metrics() const {
    const Doc rules = parse_yaml(monitoring_file("alerts.yaml"), "alerts.yaml");
    const std::regex selector("snug_\\w+(\\{[^}]*\\})?");
    std::vector<std::string> holding;
    for (const Doc& rule : rules["groups"].children().at(0)["rules"]) {
      const std::string& query = rule["expr"].text();
      for (std::sregex_iterator at(query.begin(), query.end(), selector), end; at != end; ++at) {
        EXPECT_THAT(ask(at->str()).children(), Not(IsEmpty())) << at->str();
      }
      if (!ask(query).children().empty()) holding.push_back(rule["alert"].text());
    }
    EXPECT_THAT(holding, testing::ElementsAre("SnugContainerInDanger", "SnugWaste"));
  }

  void expect_promtool_to_pass_the_metrics() const {
    EXPECT_NO_THROW(output_of({"sh", "-c", R"("$0" check metrics <"$1")", program_path("promtool"),
                               folder_.write("metrics", service_.get("/metrics").body)}));
  }

 private:
  Doc dashboard_ = parse_json(monitoring_file("dashboard.json"), "dashboard.json");
  Service service_{{"demo", "serve"}};
  TempFolder folder_;
  std::string address_ = "127.0.0.1:" + std::to_string(free_port());
  std::optional<ServerProcess> prometheus_;
};

TEST(Monitoring, TheDashboardAndTheRulesFindTheirData) {
  SKIP_WITHOUT("prometheus");
  SKIP_WITHOUT("promtool");
  const Scraped scraped;
  scraped.expect_promtool_to_pass_the_metrics();
  scraped.expect_every_query_to_give_data();
  scraped.expect_the_figures_of_the_report(".*");
  scraped.expect_the_figures_of_the_report("shop");
  scraped.expect_the_rules_to_use_real_metrics();
}

TEST(Monitoring, TheRulesPassTheirUnitTests) {
  SKIP_WITHOUT("promtool");
  EXPECT_NO_THROW(output_of({"promtool", "check", "rules", "--lint-fatal",
                             source_path("deploy/chart/monitoring/alerts.yaml")}));
  EXPECT_NO_THROW(
      output_of({"promtool", "test", "rules", source_path("tests/data/alerts-test.yaml")}));
}

}  // namespace snug::testbed::monitoring_test
