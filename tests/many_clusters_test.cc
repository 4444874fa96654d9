// A store that holds several clusters, and several contexts in one run.

#include <fmt/format.h>

#include "base/json.h"
#include "store_fixture.h"
#include "support/victoria_metrics.h"

namespace snug::testbed::many_clusters_test {

using testing::HasSubstr;

using SelectorTest = StoreTest;

Arguments selecting(const std::string& matchers) { return {"--prometheus-selector", matchers}; }

TEST_F(SelectorTest, SeveralClustersAreListedAndOneCanBeChosen) {
  const Labels killed = {{"__name__", "kube_pod_container_status_last_terminated_reason"},
                         {"namespace", "shop"},
                         {"pod", kPod},
                         {"container", "app"},
                         {"reason", "OOMKilled"},
                         {"cluster", "prod"}};
  const Prometheus store(usage(200, 300, {{"cluster", "dev"}, {"region", "eu"}}) +
                         usage(900, 700, {{"cluster", "prod"}, {"region", "eu"}}) +
                         History{gauge_series(killed, {kEnd - kHour, kEnd}, 1)});
  expect_refusal(run(store.url()), {R"(2 clusters: cluster="dev", cluster="prod")",
                                    "--prometheus-selector 'cluster=dev'"});
  expect_refusal(run(store.url(), selecting("region=eu")), {"2 clusters", "region=eu,cluster=dev"});
  expect_refusal(run(store.url(), selecting("cluster=test")), {"no usage", R"(cluster="prod")"});
  const std::string unselected = "picks none of kube-state-metrics' series";
  EXPECT_THAT(run(store.url(), selecting("cluster=prod,region=eu")).errors, HasSubstr(unselected));
  EXPECT_THAT(run(store.url(), selecting("cluster=prod")).errors,
              testing::Not(HasSubstr(unselected)));
  for (const char* path : {"stream", "samples", "query"}) {
    for (const char* matchers :
         {"cluster=dev", "cluster!=prod", R"({cluster=~"d.*"})", "cluster!~p.*"}) {
      SCOPED_TRACE(fmt::format("{} by {}", matchers, path));
      const SnugResult result =
          run(store.url(), selecting(matchers) + Arguments{"--read-path", path});
      expect_usage(result, 200, 300);
      EXPECT_THAT(result.output, testing::Not(HasSubstr("OOM")));
    }
  }
  EXPECT_THAT(run(store.url(), selecting("cluster=prod")).output, HasSubstr("OOM"));
}

TEST_F(SelectorTest, KillsThatTheSelectorLeavesOutHoldMemory) {
  const Prometheus store(
      usage(200, 300, {{"cluster", "dev"}}) +
      owner_series("shop", {{"Pod", kPod}, {"ReplicaSet", "api-7d9f8b6c5d"}}, kWindow));
  const Doc api =
      row(run(store.url(), selecting("cluster=dev") + Arguments{"--allow-short-history"}).json(),
          "api/app");
  EXPECT_EQ(number_at(api, "suggested.memory_request_bytes"), 4096 * kMi);
  EXPECT_LT(number_at(api, "suggested.cpu_request_millicores"), 300);
  EXPECT_THAT(to_json(api["held"]), HasSubstr("OOM kills that the selector leaves out"));
}

TEST_F(SelectorTest, DottedLabelNamesAreReadAndTellClustersApart) {
  SKIP_WITHOUT("victoria-metrics");
  const Labels killed = {{"__name__", "kube_pod_container_status_last_terminated_reason"},
                         {"namespace", "shop"},
                         {"pod", kPod},
                         {"container", "app"},
                         {"reason", "OOMKilled"},
                         {"k8s.cluster.name", "prod"}};
  History history = usage(200, 218, {{"k8s.cluster.name", "dev"}}) +
                    usage(900, 6195, {{"k8s.cluster.name", "prod"}});
  for (Series mark : History(history)) {
    if (mark.labels["__name__"] != "container_memory_working_set_bytes") continue;
    mark.labels["__name__"] = "container_memory_max_usage_bytes";
    history.push_back(mark);
  }
  history.push_back(gauge_series(killed, {kEnd - kHour, kEnd}, 1));
  for (const char* name : {"namespace", "pod", "container"}) {
    history = with_label_renamed(history, name, fmt::format("k8s.{}.name", name));
  }
  const VictoriaMetrics store(history);
  expect_refusal(run(store.url()),
                 {R"(2 clusters: k8s.cluster.name="dev", k8s.cluster.name="prod")",
                  "--prometheus-selector 'k8s.cluster.name=dev'"});
  for (const char* path : {"export", "query"}) {
    for (const char* matchers : {"k8s.cluster.name=dev", R"({"k8s.cluster.name"="dev"})"}) {
      SCOPED_TRACE(fmt::format("{} by {}", matchers, path));
      const SnugResult result =
          run(store.url(), selecting(matchers) + Arguments{"--read-path", path});
      expect_usage(result, 200, 218);
      EXPECT_EQ(number_at(row(result.json(), "api/app"), "usage.memory_high_water_bytes"),
                218 * kMi);
      EXPECT_THAT(result.output, testing::Not(HasSubstr("OOM")));
    }
  }
  EXPECT_THAT(run(store.url(), selecting("k8s.cluster.name=prod")).output, HasSubstr("OOM"));
}

TEST_F(SelectorTest, EachSpellingOfAClustersLabelIsKnown) {
  SKIP_WITHOUT("victoria-metrics");
  for (const char* label : {"k8s.cluster.uid", "cluster.name", "ClusterName", "aws.eks.cluster.arn",
                            "resource.k8s.cluster.name"}) {
    const VictoriaMetrics store(usage(200, 300, {{label, "a"}}) + usage(900, 700, {{label, "b"}}));
    expect_refusal(run(store.url()), {"2 clusters", label});
    expect_usage(run(store.url(), selecting(fmt::format("{}=a", label))), 200, 300);
  }
  const VictoriaMetrics mixed(usage(200, 300, {{"cluster", "a"}}) +
                              usage(900, 700, {{"k8s.cluster.name", "b"}}));
  expect_refusal(run(mixed.url()), {"2 clusters"});
  expect_usage(run(mixed.url(), selecting("cluster=a")), 200, 300);
}

TEST_F(SelectorTest, AServerThatStoresDottedNamesButTakesNoneStillMergesNoClusters) {
  const Prometheus store(usage(200, 300, {{"k8s.cluster.name", "a"}}) +
                         usage(900, 700, {{"k8s.cluster.name", "b"}}));
  expect_refusal(run(store.url()), {"2 clusters"});
  const Prometheus single(usage(200, 300, {{"k8s.cluster.name", "a"}}));
  expect_usage(run(single.url()), 200, 300);
}

TEST_F(SelectorTest, AWorkloadInTwoEnvironmentsIsNotSizedAsOne) {
  const History dev = usage(200, 300, {{"env", "dev"}});
  const Prometheus store(dev + usage(900, 700, {{"env", "prod"}}));
  expect_refusal(run(store.url()), {R"(env="dev", env="prod")", "--prometheus-selector 'env=dev'"});
  expect_usage(run(store.url(), selecting("env=dev")), 200, 300);
  expect_usage(run(store.url(), selecting("env=~.*")), 900, 700);

  const Prometheus by_namespace(dev + usage(900, 700, {{"env", "prod"}, {"namespace", "bank"}}));
  expect_usage(run(by_namespace.url()), 200, 300);
}

TEST_F(SelectorTest, AnHaPairIsOneCluster) {
  const Prometheus store(usage(200, 300, {{"cluster", "a"}, {"prometheus_replica", "0"}}) +
                         usage(200, 300, {{"cluster", "a"}, {"prometheus_replica", "1"}}));
  expect_usage(run(store.url()), 200, 300);
}

TEST_F(SelectorTest, AnExternalLabelNamesTheSeriesThatLackIt) {
  const ServerProcess prometheus(prometheus_with("global: {external_labels: {cluster: hub}}"));
  fill(prometheus, usage(200, 300) + usage(900, 700, {{"cluster", "edge"}}));
  expect_refusal(run(address), {R"(cluster="edge", cluster="")"});
  for (const char* path : {"stream", "query"}) {
    const Arguments by_path = {"--read-path", path};
    expect_usage(run(address, selecting("cluster=hub") + by_path), 200, 300);
    expect_usage(run(address, selecting("cluster=edge") + by_path), 900, 700);
  }
}

// "dev" and "prod" are two addresses of the one real API server, so their objects have the same
// names.
class ContextsTest : public LiveTest {
 protected:
  SnugResult run(const std::string& command, const Arguments& flags) const {
    const std::string config = folder_.write(
        "config", fmt::format(R"(
contexts:
- {{name: dev, context: {{cluster: dev, user: admin, namespace: {0}}}}}
- {{name: prod, context: {{cluster: prod, user: admin, namespace: {0}}}}}
- {{name: empty, context: {{cluster: prod, user: admin, namespace: kube-public}}}}
- {{name: down, context: {{cluster: down, user: admin}}}}
clusters:
- {{name: dev, cluster: {{server: "{1}", certificate-authority: ca.crt}}}}
- {{name: prod, cluster: {{server: "{1}/", certificate-authority: ca.crt}}}}
- {{name: down, cluster: {{server: "https://127.0.0.1:{2}"}}}}
users: [{{name: admin, user: {{token: {3}}}}}]
)",
                              space, cluster->url(), free_port(), Cluster::kAdminToken));
    folder_.write("ca.crt", cluster->certificate().pem);
    return run_snug(Arguments{command, "--kubeconfig", config, "--end", std::to_string(kEnd),
                              "--context", "dev"} +
                    flags);
  }

  History usage_in(const std::string& name, const std::string& pod, double millicores) const {
    ContainerRun container = steady_run(pod, millicores, 300);
    container.labels = {{"cluster", name}};
    return cadvisor_series(container);
  }

 private:
  TempFolder folder_;
};

TEST_F(ContextsTest, WorkloadsOfOneNameStayApartAndTotalsCoverAll) {
  const std::string pod = start_api();
  const Prometheus store(usage_in("dev", pod, 200) + usage_in("prod", pod, 900));
  const Arguments shared = {"--prometheus", store.url(), "--context", "prod"};
  const Arguments both = shared + selecting("cluster=dev") + selecting("cluster=prod") +
                         Arguments{"--allow-short-history"};
  const SnugResult result = run("recommend", both + Arguments{"-o", "json"});
  ASSERT_EQ(result.status, 0) << result.errors;
  const Doc json = result.json();
  const std::vector<Doc>& rows = json["containers"].children();
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0]["cluster"].text() + " " + rows[1]["cluster"].text(), "dev prod");
  expect_sized_for(rows[0], 200, 300);
  expect_sized_for(rows[1], 900, 300);
  const char* cpu = "suggested.cpu_request_millicores";
  EXPECT_EQ(number_at(json["totals"], cpu), number_at(rows[0], cpu) + number_at(rows[1], cpu));
  EXPECT_EQ(number_at(json["clusters"].children().at(1)["totals"], cpu), number_at(rows[1], cpu));
  EXPECT_THAT(run("recommend", both).output, testing::ContainsRegex("Total +2 +4.00 cores"));
  EXPECT_THAT(run("recommend", both + Arguments{"-o", "csv"}).output, HasSubstr("\nprod," + space));

  const Doc report = run("report", both + Arguments{"-o", "json"}).json();
  EXPECT_EQ(number_at(report["totals"], cpu), number_at(json["totals"], cpu));
  EXPECT_EQ(number_at(report, "owners.totals.workloads"), 2);
  EXPECT_EQ(report["summary"]["top_changes"].children().at(1)["cluster"].text(), "prod");
  EXPECT_THAT(run("report", both).output,
              testing::AllOf(HasSubstr("/Deployment/api/app'><b>prod/" + space),
                             HasSubstr("All clusters")));

  const Arguments one_fails = both + Arguments{"--prometheus", store.url() + "/nowhere"};
  const Doc partial = run("report", one_fails + Arguments{"-o", "json"}).json();
  EXPECT_EQ(to_json(partial["totals"]["current"]), to_json(json["totals"]["current"]));
  EXPECT_EQ(number_at(partial, "summary.containers_not_judged"), 1);

  expect_refusal(run("recommend", shared), {"2 clusters", "--prometheus-selector"});
  expect_refusal(run("recommend", shared + selecting("cluster=dev")), {"the same history"});
  expect_refusal(run("recommend", both + selecting("cluster=x")), {"2 contexts", "3 times"});
}

TEST_F(ContextsTest, AnUnreachableContextLeavesTheRest) {
  start_api();
  const SnugResult result = run("check", {"--context", "down", "-o", "json"});
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.errors, HasSubstr("context down: cannot reach"));
  EXPECT_EQ(row(result.json(), "api/app")["cluster"].text(), "dev");
  EXPECT_EQ(result.json()["clusters"].children().at(1)["complete"].text(), "false");

  const SnugResult idle = run("owners", {"--context", "empty"});
  EXPECT_EQ(idle.status, 0) << idle.errors;
  EXPECT_THAT(idle.output, HasSubstr("empty is left out: there are no workloads"));
  expect_refusal(run("check", {"--context", "prdo"}), {"prdo"});
  expect_refusal(run("backtest", {"--context", "prod"}), {"takes one --context"});
}

TEST_F(ContextsTest, EachCommandLabelsItsEntries) {
  start_api();
  for (const auto& [command, list] : {std::pair{"check", "findings"},
                                      {"fit", "pools"},
                                      {"owners", "owners.workloads"},
                                      {"fargate", "fargate.workloads"}}) {
    const Arguments what_if =
        command == std::string("fargate") ? Arguments{"--platform", "fargate"} : Arguments{};
    const Doc json = run(command, Arguments{"--context", "prod", "-o", "json"} + what_if).json();
    const std::vector<Doc>& entries = json.at_path(list).children();
    ASSERT_FALSE(entries.empty()) << command;
    EXPECT_EQ(entries.front()["cluster"].text() + " " + entries.back()["cluster"].text(),
              "dev prod");
  }
  EXPECT_THAT(run("fit", {"--context", "prod", "--pool", "user"}).output,
              testing::ContainsRegex("Total +4"));
}

}  // namespace snug::testbed::many_clusters_test
