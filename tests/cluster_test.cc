#include "cluster/api/cluster.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/json.h"
#include "base/text.h"
#include "support/cluster.h"
#include "support/error_of.h"

namespace snug::cluster_test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

constexpr const char* kWorkloadRules =
    "[{apiGroups: ['', apps, batch], verbs: [list], resources: [pods, deployments, replicasets, "
    "statefulsets, daemonsets, jobs, cronjobs, replicationcontrollers]}]";

class LiveCluster : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_CLUSTER();
    real = &testbed::Cluster::shared();
    space = real->new_namespace();
    scope.namespaces = {space};
    real->kubectl(
        {"create", "deployment", "web", "--image=example.test/a", "--replicas=0", "-n", space});
  }

  Inventory read(const std::string& kubeconfig) {
    warnings = {};
    return Cluster({kubeconfig}).read_inventory(scope, warnings);
  }

  // Each as "Kind/name".
  std::vector<std::string> workloads(const std::string& kubeconfig) {
    const Inventory inventory = read(kubeconfig);
    std::vector<std::string> names;
    for (const Workload& one : find_workloads(inventory))
      names.push_back(one.key.kind + "/" + one.key.name);
    return names;
  }

  std::string with_role(const std::string& rules) const {
    return real->kubeconfig_for(real->token_with_role(space, rules), space);
  }

  std::string with_user(const std::string& user) const {
    return folder.write("config",
                        fmt::format(R"(current-context: dev
contexts: [{{name: dev, context: {{cluster: c, user: u}}}}]
clusters: [{{name: c, cluster: {{server: "{}", certificate-authority-data: "{}"}}}}]
users: [{{name: u, user: {{{}}}}}])",
                                    real->url(), encode_base64(real->certificate().pem), user));
  }

  testbed::Cluster* real = nullptr;
  TempFolder folder;
  std::string space;
  Scope scope;
  Warnings warnings;
};

TEST_F(LiveCluster, ReadsEveryKind) {
  real->add_nodes({{"system-1", {{"agentpool", "system"}}}});
  const std::string pod = "{containers: [{name: app, image: example.test/a}]";
  const std::string serving = "template: {metadata: {labels: {a: b}}, spec: " + pod + "}}";
  const std::string selecting = "selector: {matchLabels: {a: b}}, " + serving;
  const std::string job = "template: {spec: " + pod + ", restartPolicy: Never}}";
  const auto object = [](const char* version, const char* kind, const std::string& spec) {
    return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{name: x}}, spec: {{{}}}}}\n",
                       version, kind, spec);
  };
  real->apply(
      space,
      object("apps/v1", "StatefulSet", selecting) + object("apps/v1", "DaemonSet", selecting) +
          object("apps/v1", "ReplicaSet", selecting) +
          object("v1", "ReplicationController", serving) + object("batch/v1", "Job", job) +
          object("batch/v1", "CronJob", "schedule: '@yearly', jobTemplate: {spec: {" + job + "}}") +
          object("v1", "Pod", pod.substr(1)) +
          object("autoscaling/v1", "HorizontalPodAutoscaler",
                 "maxReplicas: 3, targetCPUUtilizationPercentage: 55, "
                 "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}") +
          object("v1", "LimitRange", "limits: [{type: Container, default: {cpu: 1}}]") +
          object("v1", "ResourceQuota", "hard: {requests.cpu: 500}"));
  scope.namespaces = {space, space};
  EXPECT_THAT(workloads(real->kubeconfig()),
              UnorderedElementsAre("Deployment/web", "StatefulSet/x", "DaemonSet/x", "ReplicaSet/x",
                                   "ReplicationController/x", "Job/x", "CronJob/x", "Pod/x"));
  const Inventory inventory = read(real->kubeconfig());
  EXPECT_THAT(warnings.messages, IsEmpty());
  EXPECT_EQ(inventory.hpas.at(0).metrics.at(0).percent, 55);
  EXPECT_THAT(inventory.limit_ranges, SizeIs(1));
  EXPECT_THAT(inventory.quotas, SizeIs(1));
  EXPECT_EQ(inventory.nodes.size(), real->get({"nodes"})["items"].children().size());
}

TEST_F(LiveCluster, ReadsAnAddOnsKindAcrossPages) {
  real->apply(space, R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledobjects.keda.sh}
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: ScaledObject, plural: scaledobjects}
  versions: [{name: v1alpha1, served: true, storage: true,
              schema: {openAPIV3Schema: {type: object}}}])");
  real->kubectl({"wait", "--for=condition=established", "crd/scaledobjects.keda.sh"});
  std::string objects;
  for (int i = 0; i < 501; ++i) {
    objects += fmt::format(
        "---\napiVersion: keda.sh/v1alpha1\nkind: ScaledObject\nmetadata: {{name: s{}}}\n", i);
  }
  real->kubectl({"create", "--validate=false", "-n", space, "-f", folder.write("many", objects)});
  EXPECT_THAT(read(real->kubeconfig()).hpas, SizeIs(501));
  read(with_role(kWorkloadRules));
  EXPECT_THAT(warnings.messages, Contains(HasSubstr("scaledobjects.keda.sh")));
  EXPECT_FALSE(warnings.incomplete);
  real->kubectl({"delete", "crd/scaledobjects.keda.sh"});
}

TEST_F(LiveCluster, ANamespaceRoleIsEnoughForItsNamespace) {
  const std::string confined = with_role(kWorkloadRules);
  EXPECT_THAT(workloads(confined), ElementsAre("Deployment/web"));
  EXPECT_FALSE(warnings.incomplete);
  EXPECT_THAT(warnings.messages,
              AllOf(Contains(HasSubstr("node pools")), Contains(HasSubstr("an HPA could scale"))));

  scope.namespaces.clear();
  EXPECT_THAT(workloads(confined), ElementsAre("Deployment/web"));
  EXPECT_TRUE(warnings.incomplete);
  EXPECT_THAT(scope.namespaces, ElementsAre(space));

  scope.namespaces = {"kube-system"};
  EXPECT_THAT(error_of([&] { read(confined); }),
              HasSubstr("may not list pods in namespace kube-system"));
}

TEST_F(LiveCluster, ADeniedWorkloadKindIsNamed) {
  EXPECT_THAT(workloads(with_role("[{apiGroups: ['', apps], verbs: [list], resources: ['*']}]")),
              ElementsAre("Deployment/web"));
  EXPECT_TRUE(warnings.incomplete);
  EXPECT_THAT(warnings.messages,
              Contains(HasSubstr("listing jobs.batch, cronjobs.batch in namespace " + space)));
}

TEST_F(LiveCluster, AMistypedNamespaceDiffersFromAnEmptyOne) {
  scope.namespaces = {"kube-sytsem"};
  EXPECT_THAT(error_of([&] { read(real->kubeconfig()); }),
              HasSubstr("there is no namespace 'kube-sytsem'. Did you mean 'kube-system'?"));
  scope.namespaces = {"kube-public"};
  read(real->kubeconfig());
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("'kube-public' has no workloads.")));
}

TEST_F(LiveCluster, LogsInWhereKubectlDoes) {
  const Certificate& admin = real->admin_certificate();
  folder.write("tls/a.crt", admin.pem);
  folder.write("token", std::string(testbed::Cluster::kAdminToken) + "\n");
  const auto plugin = [&](const std::string& name, const Doc& status) {
    const char* version = "client.authentication.k8s.io/v1beta1";
    const Doc answer =
        Doc::map({{"kind", "ExecCredential"}, {"apiVersion", version}, {"status", status}});
    return fmt::format("exec: {{apiVersion: {}, command: cat, args: [{}]}}", version,
                       folder.write(name, to_json(answer)));
  };
  const std::pair<std::string, bool> users[] = {
      {"tokenFile: token", true},
      {"token: wrong, tokenFile: token", true},
      {"client-certificate: tls/a.crt, client-key-data: " + encode_base64(admin.key_pem), true},
      {plugin("a", Doc::map({{"token", testbed::Cluster::kAdminToken}})), true},
      {plugin("b",
              Doc::map({{"clientCertificateData", admin.pem}, {"clientKeyData", admin.key_pem}})),
       true},
      {"tokenFile: token, as: nobody, as-groups: ['system:masters']", true},
      {"tokenFile: token, as: nobody", false},
      {"token: wrong", false}};
  for (const auto& [user, works] : users) {
    const std::string config = with_user(user);
    EXPECT_EQ(succeeds({"kubectl", "--kubeconfig", config, "get", "--raw", "/api/v1/pods?limit=1"}),
              works)
        << user;
    EXPECT_EQ(error_of([&] { read(config); }) == "no error", works) << user;
  }
}

TEST_F(LiveCluster, FindsPrometheusBehindTheServiceProxy) {
  for (const char* name : {"prometheus-node-exporter", "prometheus-server"}) {
    real->kubectl({"create", "service", "clusterip", name, "--tcp=80:9090", "-n", space});
  }
  real->apply(space, "apiVersion: v1\nkind: Endpoints\nmetadata: {name: prometheus-server}");
  const auto found =
      Cluster(
          {with_role(
              "[{apiGroups: [''], resources: [services, services/proxy], verbs: [get, list]}]")})
          .find_prometheus({}, warnings);
  const auto everywhere = Cluster({real->kubeconfig()}).find_prometheus({}, warnings);
  ASSERT_THAT(found, SizeIs(1));
  EXPECT_THAT(everywhere, Contains(testing::Field(&Endpoint::name, found[0].name)));
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("may list services only in " + space)));
  // Only a request that passed RBAC and named a real Service and port gets this far.
  EXPECT_THAT(error_of([&] { HttpClient(found[0]).fetch_json({"/api/v1/query"}); }),
              HasSubstr("no endpoints available for service"));
  real->kubectl({"delete", "service/prometheus-server", "-n", space});
}

}  // namespace snug::cluster_test
