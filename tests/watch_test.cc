// A Mirror of the real API server. Faults in a stream are in src/readers/cluster/watch/.

#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <random>

#include "base/json.h"
#include "base/text.h"
#include "cluster/snapshot/snapshot.h"
#include "cluster/watch/mirror.h"
#include "engine/load.h"
#include "live_fixture.h"
#include "service_fixture.h"

namespace snug::testbed::watch_test {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr Extras kAllExtras{.dns = true, .volumes = true, .managers = true};
constexpr const char* kLimited =
    "containers: [{name: app, image: app, resources: {limits: {memory: 64Mi}}}]";

// A snapshot has every member, so equal bytes are equal objects, scopes and warnings.
template <typename Reader>
std::string bytes_from(Reader read, Scope scope) {
  Snapshot all{.scope = std::move(scope)};
  all.inventory = read(all.scope, all.object_warnings);
  for (std::size_t at = 0; at < all.inventory.pods.size(); ++at) {
    Pod& pod = all.inventory.pods.edit(at);
    pod.spec = std::make_shared<const PodSpec>(*pod.spec);
  }
  return encode_snapshot(all);
}

// Controllers may still be at work, so it waits for a moment at which they agree.
void expect_as_listed(Mirror& mirror, const std::string& kubeconfig, const Scope& scope) {
  wait_until("the mirror to equal a list", [&] {
    return bytes_from([&](Scope& in, Warnings& to) { return mirror.inventory(in, to, kAllExtras); },
                      scope) ==
           bytes_from(
               [&](Scope& in, Warnings& to) {
                 return snug::Cluster({kubeconfig}).read_inventory(in, to, kAllExtras);
               },
               scope);
  });
}

std::string killed_at(Timestamp at) {
  return fmt::format(
      "containerStatuses: [{{name: app, image: app, imageID: app, ready: false, restartCount: 1, "
      "lastState: {{terminated: {{reason: OOMKilled, exitCode: 137, finishedAt: '{}'}}}}}}]",
      format_rfc3339(at));
}

std::string rules_to(const char* verbs) {
  return fmt::format("[{{apiGroups: ['*'], resources: ['*'], verbs: [{}]}}]", verbs);
}

std::ptrdiff_t entries_in(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

class WatchTest : public LiveTest {
 protected:
  void connect(const std::string& kubeconfig) {
    mirror =
        std::make_shared<Mirror>(ClusterOptions{kubeconfig}, nullptr, WatchTiming{.patience = 60s});
  }
  Inventory read() {
    Scope scope{.namespaces = {space}};
    warnings = {};
    return mirror->inventory(scope, warnings);
  }
  // Of the namespace's only Role.
  void set_verbs(const std::string& kubeconfig, const char* verbs, bool may_list) {
    const Doc roles = cluster->get({"roles", "-n", space});
    cluster->kubectl({"patch", "role", "-n", space,
                      roles["items"].children().at(0).at_path("metadata.name").text(), "-p",
                      "rules: " + rules_to(verbs)});
    wait_until("the Role", [&] {
      return succeeds({"kubectl", "--kubeconfig", kubeconfig, "get", "--raw",
                       "/api/v1/namespaces/" + space + "/pods"}) == may_list;
    });
  }

  std::shared_ptr<Mirror> mirror;
  Warnings warnings;
};

TEST_F(WatchTest, EqualsAFreshListAfterRandomChanges) {
  connect(cluster->kubeconfig());
  // Its watches end and start all the time, on the one connection.
  Mirror whole({cluster->kubeconfig()}, nullptr, {.longest_silence = 500ms});
  std::mt19937 dice(16);
  const auto roll = [&](unsigned sides) { return static_cast<int>(dice() % sides); };
  for (int step = 0; step < 24; ++step) {
    if (step % 12 == 0) {
      expect_as_listed(*mirror, cluster->kubeconfig(), {.namespaces = {space}});
      expect_as_listed(whole, cluster->kubeconfig(), {});
    }
    const std::string name = fmt::format("app{}", roll(3));
    const int choice = roll(7);
    const int size = 1 + roll(3);
    if (choice <= 1) {
      create_deployment(name, size, choice == 0 ? kLimited : kOneContainer);
    } else if (choice == 2) {
      create("autoscaling/v2", "HorizontalPodAutoscaler", name,
             fmt::format("maxReplicas: {}, scaleTargetRef: {{apiVersion: apps/v1, kind: "
                         "Deployment, name: {}}}",
                         size, name));
    } else if (choice == 3) {
      create("v1", "LimitRange", name,
             fmt::format("limits: [{{type: Container, min: {{memory: {}Mi}}}}]", size));
    } else if (choice == 4) {
      cluster->kubectl(
          {"delete", "deployment,hpa,limitrange", name, "--ignore-not-found", "-n", space});
    } else if (choice == 5) {
      cluster->kubectl(
          {"delete", "pods", "--force", "--wait=false", "-l", "app=" + name, "-n", space});
    } else {
      cluster->kubectl({"label", "--overwrite", "replicasets", "-l", "app=" + name, "-n", space,
                        fmt::format("size={}", size)});
    }
  }
  expect_as_listed(*mirror, cluster->kubeconfig(), {.namespaces = {space}});
  expect_as_listed(whole, cluster->kubeconfig(), {});
  EXPECT_THAT(read().pods, testing::Not(IsEmpty()));
  // The cluster is shared, and its nodes hold only so many pods.
  cluster->kubectl(
      {"delete", "deployments,replicasets,pods", "--all", "--force", "--wait=false", "-n", space});
}

TEST_F(WatchTest, ALoginThatMayOnlyListIsAsCurrentAndAWatchNeedsNoList) {
  const std::string login =
      cluster->kubeconfig_for(cluster->token_with_role(space, rules_to("list")), space);
  connect(login);
  expect_as_listed(*mirror, login, {});
  create_deployment("listed", 0);
  EXPECT_THAT(read().controllers, testing::Not(IsEmpty()));
  EXPECT_THAT(warnings.messages, Contains(HasSubstr("listing nodes cluster-wide is forbidden")));

  set_verbs(login, "get", false);
  EXPECT_THROW(read(), Error);
  set_verbs(login, "list, watch", true);
  read();
  set_verbs(login, "watch", false);
  create_deployment("watched");
  wait_until("the new pod", [&] { return read().pods.size() == 1; });
  EXPECT_FALSE(warnings.incomplete);

  const Dataset data = load(
      {.in_default_namespace = true, .mirror = mirror, .need = HistoryNeed::kNone}, {}, warnings);
  EXPECT_THAT(data.state->workloads(), SizeIs(2));
}

TEST_F(WatchTest, KillsAndEvictionsOutliveTheirPods) {
  connect(cluster->kubeconfig());
  read();
  create_deployment("api", 1, kLimited);
  const std::string pod = cluster->run_pods(space, 1).at(0);
  for (const Timestamp at : {kEnd, kEnd + kMinute})
    cluster->patch_pod_status(space, pod, killed_at(at));
  cluster->apply(space, fmt::format(R"(
apiVersion: v1
kind: Event
metadata: {{name: evicted}}
involvedObject: {{kind: Pod, name: {}, namespace: {}}}
reason: Evicted
message: "The node was low on resource: memory."
)",
                                    pod, space));
  cluster->kubectl({"delete", "event/evicted", "pod/" + pod, "--force", "-n", space});

  Inventory inventory;
  wait_until("the pod to be replaced", [&] {
    inventory = read();
    return inventory.pods.size() == 1 && inventory.pods[0].meta.name != pod &&
           !inventory.evictions.empty();
  });
  const Witnessed seen = mirror->take_witnessed();
  ASSERT_THAT(seen.kills, SizeIs(2));
  EXPECT_EQ(seen.kills[0].kill, (Kill{kEnd, 64 * kMi, pod}));
  EXPECT_EQ(seen.kills[1].kill, (Kill{kEnd + kMinute, 64 * kMi, pod}));
  EXPECT_EQ(seen.kills[1].owner, inventory.pods[0].meta.owner);
  EXPECT_THAT(seen.evictions, SizeIs(1));
  EXPECT_THAT(evictions_of(find_workloads(inventory).at(0), inventory), SizeIs(1));
  EXPECT_THAT(mirror->take_witnessed().kills, IsEmpty());
}

TEST_F(WatchTest, AnAddOnIsNoticedWhenItComesAndWhenItGoes) {
  const Arguments remove{"delete", "crd/scaledobjects.keda.sh", "--ignore-not-found"};
  cluster->kubectl(remove);
  connect(cluster->kubeconfig());
  read();
  cluster->apply(space, R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledobjects.keda.sh}
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: ScaledObject, plural: scaledobjects}
  versions: [{name: v1alpha1, served: true, storage: true,
              schema: {openAPIV3Schema: {type: object}}}])");
  cluster->kubectl({"wait", "--for=condition=established", "crd/scaledobjects.keda.sh"});
  cluster->apply(space, "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: s}}");
  EXPECT_THAT(read().hpas, SizeIs(1));
  cluster->kubectl(remove);
  wait_until("its objects to go", [&] { return read().hpas.empty() && !warnings.incomplete; });
}

TEST_F(WatchTest, ManyNamespacesTakeTwoThreadsAndAFewConnections) {
  create_deployment("api", 0);
  Scope scope{.namespaces = {space}};
  for (int i = 0; i < 45; ++i) scope.namespaces.push_back(fmt::format("unused-{}", i));
  const auto threads = entries_in("/proc/self/task");
  const auto files = entries_in("/proc/self/fd");
  connect(cluster->kubeconfig());
  expect_as_listed(*mirror, cluster->kubeconfig(), scope);
  create_deployment("api", 1);
  cluster->wait_for_pods(space, 1);
  expect_as_listed(*mirror, cluster->kubeconfig(), scope);
  EXPECT_LE(entries_in("/proc/self/task"), threads + 2);
  EXPECT_LE(entries_in("/proc/self/fd"), files + 50) << "for 500 watches";
}

TEST(WatchRestart, AMirrorAndTheServiceRideOutARestartAndARestoreOfEtcd) {
  SKIP_WITHOUT("prometheus");
  SKIP_WITHOUT_CLUSTER();
  Cluster cluster({}, {.controllers = "serviceaccount"});
  const auto create = [&](const std::string& name) {
    cluster.kubectl({"create", "deployment", name, "--image=app"});
  };
  // Unlike the administrator, it is refused until a new server has read its Roles.
  cluster.kubectl({"create", "clusterrolebinding", "snug", "--clusterrole=cluster-admin",
                   "--serviceaccount=default:default"});
  const std::string token(trim(cluster.kubectl({"create", "token", "default"})));
  const Prometheus prometheus(cadvisor_series({"default",
                                               "before-7d9f8b6c5d-x2x4z",
                                               "app",
                                               {now() - kHour, now()},
                                               steady(0.1),
                                               steady(100 * kMi)}));
  create("before");
  Service service({"serve", "-A", "--refresh", "1s", "--kubeconfig", cluster.kubeconfig_for(token),
                   "--prometheus", prometheus.url()});
  const auto report = [&] { return service.get("/api/v1/report").json(); };
  service.wait_until_ready();

  Mirror mirror({cluster.kubeconfig()}, nullptr, {.longest_pause = 1s});
  Warnings warnings;
  const auto names = [&] {
    Scope scope;
    warnings = {};
    std::vector<std::string> found;
    for (const Controller& one : mirror.inventory(scope, warnings).controllers) {
      found.push_back(one.meta.name);
    }
    return found;
  };
  const auto wait_for = [&](const std::vector<std::string>& wanted) {
    wait_until(join(wanted, ", "), [&] { return names() == wanted && !warnings.incomplete; });
    std::vector<std::string> rows;
    for (const std::string& name : wanted) rows.push_back(name + "/app");
    wait_until("the service to show " + join(rows, ", "), [&] {
      const Doc shown = report();
      return std::ranges::is_permutation(row_names(shown), rows) &&
             !contains(to_json(shown["warnings"]), "as they were");
    });
  };
  wait_for({"before"});
  const std::string path = "/apis/apps/v1/deployments";
  const std::string old_version =
      cluster.get({"deployment", "before"}).at_path("metadata.resourceVersion").text();

  cluster.kubectl({"create", "configmap", "later"});
  cluster.stop_api_server();
  const Timestamp stopped = now();
  cluster.back_up_etcd();
  EXPECT_THAT(names(), ElementsAre("before"));
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("as they were at")));
  EXPECT_TRUE(warnings.incomplete);
  EXPECT_LE(mirror.current_as_of(), stopped);
  service.wait_for_refresh();
  EXPECT_THAT(row_names(report()), ElementsAre("before/app"));
  EXPECT_THAT(to_json(report()["warnings"]), HasSubstr("as they were at"));
  EXPECT_LE(service.metric("snug_last_refresh_timestamp_seconds").value(), stopped);
  EXPECT_EQ(service.get("/readyz").status, 200);

  cluster.start_api_server();
  EXPECT_THAT(cluster.kubectl({"get", "--raw",
                               path + "?watch=1&timeoutSeconds=5&resourceVersion=" + old_version}),
              HasSubstr(R"("code":410)"))
      << "a new server's cache starts later, so the mirror meets a real 410";
  // These put the mirror's version far beyond the backup's.
  std::string filler;
  for (int i = 0; i < 100; ++i) {
    filler += fmt::format("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: m{}}}\n", i);
  }
  cluster.apply("default", filler);
  create("lost");
  wait_for({"before", "lost"});
  EXPECT_GT(mirror.current_as_of(), stopped);

  cluster.stop_api_server();
  cluster.restore_etcd();
  cluster.start_api_server();
  create("restored");
  wait_for({"before", "restored"});
  expect_as_listed(mirror, cluster.kubeconfig(), {});
  EXPECT_EQ(service.stop(SIGTERM), 0);
  EXPECT_FALSE(contains(service.log(), token));
}

}  // namespace snug::testbed::watch_test
