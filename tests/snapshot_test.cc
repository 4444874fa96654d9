// Snapshots of a real cluster, and what other commands make of them.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <zstd.h>

#include "base/os/files.h"
#include "base/text.h"
#include "live_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::snapshot_test {

using testing::HasSubstr;

class SnapshotTest : public LiveTest {
 protected:
  // As the administrator and in the test's namespace, unless `flags` has --kubeconfig.
  SnugResult live(const Arguments& command, const Arguments& flags) const {
    const Arguments login = {"--kubeconfig", cluster->kubeconfig(), "-n", space};
    return run_snug(command + Arguments{"--end", std::to_string(kEnd)} +
                    (has(flags, "--kubeconfig") ? Arguments{} : login) + flags);
  }
  SnugResult save(const Arguments& flags) const { return live({"snapshot", "--out", file}, flags); }
  SnugResult stored(const Arguments& arguments) const {
    return run_snug(arguments + Arguments{"--snapshot", file}, {"KUBECONFIG=/dev/null"});
  }

  static void expect_same(const SnugResult& one, const SnugResult& other, int status) {
    EXPECT_EQ(one.status, status) << one.errors;
    EXPECT_EQ(other.status, status) << other.errors;
    EXPECT_EQ(one.output, other.output);
    EXPECT_EQ(one.errors, other.errors);
  }

  History two_workloads() {
    create_deployment("api", 1, std::string("nodeSelector: {agentpool: user}, ") + kOneContainer);
    create_deployment("dns", 1, std::string("nodeSelector: {agentpool: system}, ") + kOneContainer);
    const std::vector<std::string> pods = cluster->run_pods(space, 2);
    ContainerRun varied = steady_run(pods[0], 0, 300, {kEnd - 4 * kDay, kEnd});
    varied.cores = [](Timestamp at) { return 0.2 + static_cast<double>(at % 977) / 3000; };
    return cadvisor_series(varied) + steady_usage(pods[1], 50, 100);
  }

  TempFolder folder;
  std::string file = folder.path("state.snug");
};

TEST_F(SnapshotTest, EveryCommandGivesTheSameResultAsLive) {
  const Prometheus prometheus(two_workloads());
  const Arguments source = {"--prometheus", prometheus.url()};
  ASSERT_EQ(save(source).status, 0);
  for (const Arguments& command : std::vector<Arguments>{
           {"recommend", "-o", "json"},
           {"recommend", "-o", "wide", "-l", "app=api"},
           {"recommend", "-o", "csv", "--pool", "system"},
           {"explain", space + "/api"},
           {"backtest", "-o", "json"},
       }) {
    SCOPED_TRACE(join(command, " "));
    expect_same(live(command, source), stored(command), 0);
  }
}

TEST_F(SnapshotTest, MissingPartsGiveTheSameWarningsAndExitLater) {
  const Prometheus prometheus(two_workloads());
  const std::string token =
      cluster->token_with_role(space, "[{apiGroups: [''], resources: [pods], verbs: [list]}]");
  const Arguments source = {"--prometheus", prometheus.url(), "--kubeconfig",
                            cluster->kubeconfig_for(token, space)};
  EXPECT_EQ(save(source).status, 3);
  expect_same(live({"recommend", "-ojson"}, source), stored({"recommend", "-ojson"}), 3);
}

TEST_F(SnapshotTest, SaysWhatItDoesNotHold) {
  const Prometheus prometheus(two_workloads());
  ASSERT_EQ(save({"--prometheus", prometheus.url(), "-l", "app=api"}).status, 0);
  EXPECT_THAT(row_names(stored({"recommend", "-ojson"}).json()), testing::ElementsAre("api/app"));
  expect_refusal(stored({"recommend", "-n", "shop"}),
                 {"does not hold the namespace 'shop'", space});
  expect_refusal(stored({"recommend", "--history", "2d"}), {"cannot be cut to another window"});
  EXPECT_EQ(stored({"recommend", "--history", "14d", "--end", std::to_string(kEnd)}).status, 0);
  EXPECT_THAT(stored({"recommend", "-A"}).errors, HasSubstr("holds only " + space));

  const SnugResult other = stored({"recommend", "-ojson", "-l", "app=dns"});
  EXPECT_EQ(other.status, 3);
  EXPECT_THAT(other.errors, HasSubstr("does not hold the history of 1 workload"));
  EXPECT_TRUE(row(other.json(), "dns/app")["read_failed"].is_true());
}

TEST_F(SnapshotTest, WithNoPrometheusItHoldsTheObjects) {
  const Prometheus prometheus(steady_usage(start_api(), 200, 300));
  // This login finds none, whatever Services other tests have made.
  const std::string token =
      cluster->token_with_role(space, "[{apiGroups: ['*'], resources: ['*'], verbs: [list]}]");
  const SnugResult saved = save({"--kubeconfig", cluster->kubeconfig_for(token, space)});
  EXPECT_EQ(saved.status, 0) << saved.errors;
  EXPECT_THAT(saved.errors, HasSubstr("only objects were read"));
  expect_refusal(stored({"recommend"}), {"holds no history", "--prometheus"});
  const SnugResult joined = stored(
      {"recommend", "-ojson", "--prometheus", prometheus.url(), "--end", std::to_string(kEnd)});
  expect_sized_for(row(joined.json(), "api/app"), 200, 300);
}

TEST_F(SnapshotTest, AFailedReadLeavesTheOldFile) {
  start_api();
  write_file(file, "old");
  const StandIn refusing([](const SeenRequest&) { return StandInReply{401}; });
  expect_refusal(save({"--prometheus", refusing.url()}), {refusing.url()});
  EXPECT_EQ(read_file(file), "old");
}

TEST_F(SnapshotTest, HoldsNoSecrets) {
  cluster->apply(space, R"({apiVersion: v1, kind: ConfigMap, metadata: {name: settings},
      data: {planted-12: planted-13, PIN: '8675309', NODE_OPTIONS: --title=planted-14}})");
  create("apps/v1", "Deployment", "api", pod_selector("api") + R"(, template: {
      metadata: {labels: {app: api}, annotations: {token: planted-1}},
      spec: {containers: [{name: app, image: planted-2, command: [planted-3], args: [planted-4],
        env: [{name: KEY, value: planted-5}, {name: JAVA_OPTS, value: -Xmx1g -Dkey=planted-6}],
        envFrom: [{configMapRef: {name: settings}}],
        livenessProbe: {exec: {command: [planted-7]}}}]}})",
         "annotations: {note: planted-8}");
  const Prometheus prometheus(steady_usage(cluster->run_pods(space, 1).at(0), 200, 300));
  const std::string url = "http://planted-9:planted-10@" + prometheus.url().substr(7);
  ASSERT_EQ(save({"--prometheus", url + "?token=planted-11"}).status, 0);

  const std::string bytes = read_file(file);
  std::string content(10 << 20, '\0');
  content.resize(ZSTD_decompress(content.data(), content.size(), bytes.data(), bytes.size()));
  EXPECT_TRUE(contains(content, space) && contains(content, prometheus.url()));
  for (const char* secret : {"planted", "8675309", Cluster::kAdminToken, "Xmx"}) {
    EXPECT_FALSE(contains(content, secret)) << secret;
  }
}

TEST(SnapshotFile, OfAUsageFileGivesTheSameAdvice) {
  const TempFolder folder;
  std::string csv = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  for (int i = 0; i < 600; ++i) csv += fmt::format("{},shop,api,a,app,0.{},9{}000\n", i * 60, i, i);
  const std::string usage = folder.write("usage.csv", csv);
  const std::string file = folder.path("usage.snug");
  ASSERT_EQ(run_snug({"snapshot", "--usage", usage, "--out", file}).status, 0);
  const SnugResult stored = run_snug({"recommend", "-ojson", "--snapshot", file});
  EXPECT_EQ(stored.status, 0) << stored.errors;
  EXPECT_EQ(stored.output, run_snug({"recommend", "-ojson", "--usage", usage}).output);

  expect_refusal(run_snug({"snapshot", "--usage", usage}), {"--out"});
  expect_refusal(run_snug({"recommend", "--snapshot", usage}), {usage, "not a snug snapshot"});
  expect_refusal(run_snug({"compare", file, file}), {"needs the cluster's objects"});
  expect_refusal(run_snug({"compare", file, "--out", file}), {"would replace"});
  expect_refusal(run_snug({"compare", file, "--fail-on", "eror"}), {"Did you mean 'error'"});
}

}  // namespace snug::testbed::snapshot_test
