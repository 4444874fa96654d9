// The service's loop and its store, on the real API server and Prometheus. metrics-server needs
// kubelets, so a stand-in in front of the API server plays the metrics API.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <zstd.h>

#include <atomic>
#include <csignal>

#include "base/json.h"
#include "base/os/clock.h"
#include "base/os/files.h"
#include "base/text.h"
#include "cluster/store/database.h"
#include "live_fixture.h"
#include "service_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::serve_loop_test {

using testing::HasSubstr;
using testing::Not;

class ServeLoopTest : public LiveTest {
 protected:
  Arguments serve(const std::string& kubeconfig) const {
    return {"serve", "--kubeconfig", kubeconfig, "-n", space, "--refresh", "1s", "--store", store};
  }
  Arguments serve_from(const std::string& prometheus) const {
    return serve(cluster->kubeconfig()) + Arguments{"--prometheus", prometheus};
  }

  static Doc report_of(const Service& service) {
    service.wait_until_ready();
    return service.get("/api/v1/report").json();
  }

  // The file, and each of its blobs unpacked.
  std::string all_in_store() const {
    std::string all = read_file(store + "/snug.db") + read_file(store + "/snug.db-wal");
    Database(store + "/snug.db")
        .run(
            "SELECT bytes FROM objects UNION ALL SELECT bytes FROM checkpoints UNION ALL SELECT "
            "bytes FROM closed_days",
            {}, [&](const Database::Row& one) {
              const std::string packed = one.bytes(0);
              std::string plain(1 << 20, '\0');
              plain.resize(
                  ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size()));
              all += plain;
            });
    return all;
  }

  const Window eight_days{now() - 8 * kDay, now()};
  const std::string nowhere = "127.0.0.1:" + std::to_string(free_port());
  TempFolder folder;
  std::string store = folder.path("store");
};

TEST_F(ServeLoopTest, GivesTheAdviceOfRecommendAndKeepsItThroughAKill) {
  create_deployment("api", 1,
                    "containers: [{name: app, image: app, env: [{name: KEY, value: env-secret}], "
                    "resources: {requests: {cpu: 2, memory: 4Gi}}}]");
  const std::string pod = cluster->run_pods(space, 1).at(0);
  std::optional<Prometheus> prometheus(std::in_place, steady_usage(pod, 150, 300, eight_days));
  const std::string url = "http://me:url-secret@" + prometheus->url().substr(std::size("http:/"));
  const Arguments command{
      "recommend", "-o",           "json", "--kubeconfig", cluster->kubeconfig(), "-n",
      space,       "--prometheus", url};
  std::optional<Service> service(std::in_place, serve_from(url));
  const Doc first = report_of(*service);
  expect_sized_for(row(first, "api/app"), 150, 300);
  expect_same_advice(first, run_snug(command).json());
  expect_same_advice(first, run_snug(command + Arguments{"--store", store}).json());

  create_deployment("web");
  const auto pods = cluster->run_pods(space, 2);
  prometheus->load(steady_usage(pods.at(1), 50, 100, eight_days));
  service->wait_for_refresh();
  EXPECT_THAT(row_names(report_of(*service)), testing::Contains("web/app"));
  const Doc second = report_of(*service);

  prometheus.reset();
  service->wait_for_refresh();
  const auto as_of = service->metric("snug_last_refresh_timestamp_seconds");
  service->wait_for_refresh();
  EXPECT_EQ(service->metric("snug_last_refresh_timestamp_seconds"), as_of);
  EXPECT_GT(service->metric("snug_refresh_failures_total"), 0);
  expect_same_advice(second, report_of(*service));
  EXPECT_THAT(service->log(), Not(HasSubstr("-secret")));

  service->stop(SIGKILL);
  const std::string kept = all_in_store();
  EXPECT_THAT(kept, HasSubstr(pod));
  for (const char* secret : {"-secret", Cluster::kAdminToken}) EXPECT_FALSE(contains(kept, secret));
  service.emplace(serve_from(url));
  expect_same_advice(second, report_of(*service));
  EXPECT_EQ(service->metric("snug_last_refresh_timestamp_seconds"), as_of);

  // With the API server gone too, the objects are the store's.
  service->stop(SIGKILL);
  service.emplace(
      serve(cluster->kubeconfig_for(Cluster::kAdminToken, space, "https://" + nowhere)) +
      Arguments{"--prometheus", url});
  const Doc alone = report_of(*service);
  expect_sized_for(row(alone, "api/app"), 150, 300);
  EXPECT_THAT(to_json(alone["warnings"]), HasSubstr("the objects are those that the store kept"));
}

TEST_F(ServeLoopTest, AKillOutlivesItsWorkloadAndTheService) {
  const auto install = [&] {
    create_deployment(
        "api", 1, "containers: [{name: app, image: app, resources: {limits: {memory: 256Mi}}}]");
  };
  install();
  const std::string pod = cluster->run_pods(space, 1).at(0);
  const Prometheus prometheus(steady_usage(pod, 100, 100, eight_days));
  Arguments once_an_hour = serve_from(prometheus.url());
  *(std::ranges::find(once_an_hour, "--refresh") + 1) = "1h";
  Service service(once_an_hour);
  EXPECT_EQ(row(report_of(service), "api/app")["basis"].text(), "history");
  cluster->patch_pod_status(
      space, pod,
      fmt::format("{{containerStatuses: [{{name: app, image: app, imageID: '', ready: true, "
                  "restartCount: 1, lastState: {{terminated: {{reason: OOMKilled, exitCode: 137, "
                  "finishedAt: '{}'}}}}}}]}}",
                  format_rfc3339(now())));
  cluster->kubectl({"-n", space, "delete", "pod", pod, "--force", "--grace-period=0"});
  cluster->kubectl({"-n", space, "delete", "deployment", "api"});
  EXPECT_EQ(service.stop(SIGTERM), 0);
  install();

  const auto api_with = [&](const Arguments& more) {
    return row(run_snug(Arguments{"recommend", "-o", "json", "--kubeconfig", cluster->kubeconfig(),
                                  "-n", space, "--prometheus", prometheus.url()} +
                        more)
                   .json(),
               "api/app");
  };
  EXPECT_EQ(api_with({})["basis"].text(), "history");
  const Doc stored = api_with({"--store", store});
  EXPECT_EQ(stored.at_path("evidence.oom_kills").children().size(), 1);
  EXPECT_GT(number_at(stored, "suggested.memory_limit_bytes"), 256 * kMi);
}

TEST_F(ServeLoopTest, WithNoPrometheusItSamplesTheMetricsApi) {
  const std::string pod = start_api();
  std::atomic<int> asked = 0;
  const StandIn front(
      [&](const SeenRequest& request) {
        if (request.path.ends_with("/services")) return StandInReply{200, R"({"items": []})"};
        if (!request.parameter("watch").empty()) return StandInReply{403, "{}"};
        if (!contains(request.path, "/metrics.k8s.io/")) {
          return forward(request, cluster->url(), cluster->certificate().pem);
        }
        return StandInReply{
            200, fmt::format(R"({{"items": [{{"metadata": {{"name": "{}", "namespace": "{}"}},
                "timestamp": "{}", "containers": [{{"name": "app",
                "usage": {{"cpu": "200m", "memory": "{}Mi"}}}}]}}]}})",
                             pod, space, format_rfc3339(now()), ++asked == 1 ? 700 : 300)};
      },
      StandInTls{cluster->certificate()});
  const Service service(serve(cluster->kubeconfig_for(Cluster::kAdminToken, space, front.url())));
  wait_until("three samples", [&] { return asked > 3; });
  service.wait_for_refresh();
  const Doc report = report_of(service);
  const Doc api = row(report, "api/app");
  EXPECT_EQ(number_at(api, "usage.memory_max_bytes"), 700 * kMi);
  EXPECT_NEAR(number_at(api, "usage.cpu_max_millicores"), 200, 1);
  EXPECT_THAT(to_json(report["warnings"]), HasSubstr("a peak between two samples is unseen"));
  EXPECT_TRUE(report["complete"].is_true()) << to_json(report["warnings"]);
}

TEST_F(ServeLoopTest, WillNotRunOnAnotherSelectorsStore) {
  const Prometheus prometheus(steady_usage(start_api(), 100, 100));
  ASSERT_EQ(recommend({"--prometheus", prometheus.url(), "--store", store}).status, 0);
  expect_refusal(run_snug(serve_from(prometheus.url()) +
                          Arguments{"--listen", nowhere, "--prometheus-selector", "cluster=other"}),
                 {"belongs to a run with no --prometheus-selector"});
}

}  // namespace snug::testbed::serve_loop_test
