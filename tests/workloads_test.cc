// Which containers `recommend` sees on a real cluster, and what it says they have now.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "live_fixture.h"

namespace snug::testbed::workloads_test {

using testing::ElementsAre;

class WorkloadsTest : public LiveTest {
 protected:
  // Metadata that makes an object belong to another.
  static std::string owned_by(const std::string& api_version, const std::string& kind,
                              const std::string& name) {
    return fmt::format(
        "ownerReferences: [{{apiVersion: {}, kind: {}, name: {}, uid: a, controller: true}}]",
        api_version, kind, name);
  }

  // The result when every pod of the namespace has used 200m and 300Mi for a day.
  Doc advice_for_pods(std::size_t count, const Arguments& flags = {}) {
    History history;
    for (const auto& pod : cluster->run_pods(space, count)) {
      history = history + steady_usage(pod, 200, 300);
    }
    return advice_for(history, flags);
  }

  static std::vector<std::string> kinds_and_replicas(const Doc& result) {
    std::vector<std::string> found;
    for (const auto& name : row_names(result)) {
      const Doc entry = row(result, name);
      found.push_back(fmt::format("{} {} x{}", entry["kind"].text(), entry["workload"].text(),
                                  entry["replicas"].text()));
    }
    return found;
  }
};

TEST_F(WorkloadsTest, SeesEveryBuiltInKind) {
  const auto spec = [](const char* app) { return pod_selector(app) + ", " + pod_template(app); };
  create_deployment("a", 2);
  create("apps/v1", "StatefulSet", "b", "replicas: 2, podManagementPolicy: Parallel, " + spec("b"));
  create("apps/v1", "DaemonSet", "c", spec("c"));
  create("apps/v1", "ReplicaSet", "d", spec("d"));
  create("v1", "ReplicationController", "e", pod_template("e"));
  create("v1", "Pod", "f", kOneContainer);
  const Doc result = advice_for_pods(10);
  EXPECT_THAT(kinds_and_replicas(result),
              ElementsAre("Deployment a x2", "StatefulSet b x2", "DaemonSet c x3",
                          "ReplicaSet d x1", "ReplicationController e x1", "Pod f x1"));
  for (const Doc& entry : result["containers"]) expect_sized_for(entry, 200, 300);
}

TEST_F(WorkloadsTest, ACronJobsJobsAreOneRow) {
  const std::string once = std::string("restartPolicy: Never, ") + kOneContainer;
  create("batch/v1", "Job", "migrate", pod_template("migrate", once));
  create("batch/v1", "CronJob", "nightly",
         "schedule: '@daily', suspend: true, jobTemplate: {spec: {" +
             pod_template("nightly", once) + "}}");
  for (const char* job : {"first", "second", "third"}) {
    cluster->kubectl({"create", "job", job, "--from=cronjob/nightly", "-n", space});
  }
  // Pods that run at the same time are one run, so each gets an hour of its own.
  History history;
  Timestamp start = kLastDay.start;
  for (const auto& pod : cluster->run_pods(space, 4)) {
    history = history + steady_usage(pod, 200, 300, {start, start + kHour});
    start += 4 * kHour;
  }
  const Doc result = advice_for(history);
  EXPECT_THAT(row_names(result), ElementsAre("migrate/app", "nightly/app"));
  EXPECT_EQ(row(result, "migrate/app")["kind"].text(), "Job");
  EXPECT_EQ(row(result, "nightly/app")["kind"].text(), "CronJob");
  expect_sized_for(row(result, "nightly/app"), 200, 300);
}

TEST_F(WorkloadsTest, FollowsOwnersOfAnyKind) {
  cluster->apply(space, R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rollouts.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Rollout, plural: rollouts}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
)");
  cluster->kubectl({"wait", "--for=condition=Established", "crd/rollouts.argoproj.io"});
  const auto spec = [](const char* app) {
    return "replicas: 2, " + pod_selector(app) + ", " + pod_template(app);
  };
  create("argoproj.io/v1alpha1", "Rollout", "canary", spec("canary"));
  create("argoproj.io/v1alpha1", "Rollout", "unstarted", spec("unstarted"));
  create("apps/v1", "ReplicaSet", "canary-6d4cf56db6", spec("canary"),
         owned_by("argoproj.io/v1alpha1", "Rollout", "canary"));
  for (const char* pod : {"orders-1", "orders-2"}) {
    create("v1", "Pod", pod, kOneContainer, owned_by("db.example.test/v1", "Postgres", "orders"));
  }
  const Doc result = advice_for_pods(4);
  EXPECT_THAT(kinds_and_replicas(result),
              ElementsAre("Rollout canary x2", "Postgres orders x2", "Rollout unstarted x2"));
  expect_sized_for(row(result, "canary/app"), 200, 300);
  expect_sized_for(row(result, "orders/app"), 200, 300);
}

TEST_F(WorkloadsTest, SeesInitContainersAndBothKindsOfSidecar) {
  // The ReplicaSet adopts this pod, which has what an injector would have added to its template.
  const std::string init =
      "initContainers: [{name: setup, image: a}, {name: log, image: a, restartPolicy: Always}], ";
  create("v1", "Pod", "web-x7k2p",
         init +
             "containers: [{name: app, image: a}, "
             "{name: proxy, image: a, resources: {requests: {cpu: 750m}}}]",
         "labels: {app: web}");
  create("apps/v1", "ReplicaSet", "web",
         pod_selector("web") + ", " + pod_template("web", init + kOneContainer));
  wait_until("the pod's adoption", [&] {
    return !cluster->get({"pod/web-x7k2p", "-n", space})
                .at_path("metadata.ownerReferences")
                .is_null();
  });
  cluster->run_pods(space, 1);

  History history;
  for (const auto& [container, size] : {std::pair{"app", 300}, {"log", 100}, {"proxy", 200}}) {
    ContainerRun run = steady_run("web-x7k2p", size, size);
    run.container = container;
    history = history + cadvisor_series(run);
  }
  const Doc result = advice_for(history);
  EXPECT_THAT(row_names(result), ElementsAre("web/app", "web/log", "web/proxy", "web/setup"));
  EXPECT_EQ(row(result, "web/app")["role"].text(), "app");
  EXPECT_EQ(row(result, "web/setup")["role"].text(), "init");
  EXPECT_EQ(row(result, "web/log")["role"].text(), "sidecar");
  EXPECT_EQ(number_at(row(result, "web/proxy"), "current.cpu_request_millicores"), 750);
  expect_sized_for(row(result, "web/log"), 100, 100);
  expect_sized_for(row(result, "web/proxy"), 200, 200);
  expect_no_number(row(result, "web/setup"));
}

TEST_F(WorkloadsTest, ALimitAloneIsTheRequestWithOrWithoutPods) {
  const std::string limits_only =
      "containers: [{name: app, image: a, resources: {limits: {cpu: 500m, memory: 1Gi}}}]";
  create_deployment("running", 1, limits_only);
  create_deployment("stopped", 0, limits_only);
  create_deployment("unset", 1, "containers: [{name: app, image: a}]");
  const Doc result = advice_for_pods(2);
  for (const char* name : {"running/app", "stopped/app"}) {
    EXPECT_THAT(row(result, name)["current"].texts(),
                testing::UnorderedElementsAre("500", "500", "1073741824", "1073741824"));
  }
  EXPECT_THAT(row(result, "unset/app")["current"].children(),
              testing::Each(testing::Property(&Doc::is_null, true)));
}

TEST_F(WorkloadsTest, APoolSelectsRowsButNotTheirHistory) {
  const std::string on = std::string(kOneContainer) + ", nodeSelector: {agentpool: ";
  create_deployment("dns", 1, on + "system}");
  create_deployment("shop", 1, on + "user}");
  create("apps/v1", "DaemonSet", "agent", pod_selector("agent") + ", " + pod_template("agent"));
  History history;
  for (const auto& pod : cluster->run_pods(space, 5)) {
    const std::string node = cluster->get({"pod", pod, "-n", space})["spec"]["nodeName"].text();
    history = history + steady_usage(pod, 200, node == "user-2" ? 500 : 100);
  }
  const Doc result = advice_for(history, {"--pool", "system"});
  EXPECT_THAT(row_names(result), ElementsAre("agent/app", "dns/app"));
  EXPECT_THAT(row(result, "dns/app")["pools"].texts(), ElementsAre("system"));
  EXPECT_THAT(row(result, "agent/app")["pools"].texts(), ElementsAre("system", "user"));
  expect_sized_for(row(result, "agent/app"), 200, 500);
  expect_refusal(recommend({"--pool", "sistem", "--prometheus", Prometheus(history).url()}),
                 {"sistem", "Did you mean 'system'"});
}

TEST_F(WorkloadsTest, ALabelSelectsRows) {
  for (const char* name : {"a", "b", "c"}) create_deployment(name);
  EXPECT_THAT(row_names(advice_for_pods(3, {"-l", "app=b"})), ElementsAre("b/app"));
  EXPECT_THAT(row_names(advice_for_pods(3, {"-l", "app notin (b)"})),
              ElementsAre("a/app", "c/app"));
}

TEST_F(WorkloadsTest, ReadsOneNamespaceOrSeveralOrAll) {
  const std::string first = space;
  History history = steady_usage(start_api(), 200, 300);
  space = cluster->new_namespace();
  create_deployment("web");
  history = history + steady_usage(cluster->run_pods(space, 1).at(0), 100, 100);
  const Prometheus prometheus(history);
  EXPECT_THAT(row_names(advice_from(prometheus.url())), ElementsAre("web/app"));
  EXPECT_THAT(row_names(advice_from(prometheus.url(), {"-n", first})),
              ElementsAre("api/app", "web/app"));

  const Doc all = advice_from(prometheus.url(), {"--kubeconfig", cluster->kubeconfig(), "-A"});
  std::vector<std::string> sized;
  for (const Doc& entry : all["containers"]) {
    if (entry["basis"].text() == "history") sized.push_back(entry["namespace"].text());
  }
  EXPECT_THAT(sized, testing::UnorderedElementsAre(first, space));
}

}  // namespace snug::testbed::workloads_test
