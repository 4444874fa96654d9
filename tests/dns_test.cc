// The printed fix, on the real scheduler and Deployment controller. The test plays the kubelet.

#include <gmock/gmock.h>

#include <set>

#include "support/cluster.h"
#include "support/programs.h"

namespace snug::testbed::dns_test {

using testing::ElementsAre;

constexpr const char* kCoreDns = R"(
apiVersion: apps/v1
kind: Deployment
metadata: {name: coredns}
spec:
  replicas: 2
  selector: {matchLabels: {k8s-app: kube-dns}}
  template:
    metadata: {labels: {k8s-app: kube-dns}}
    spec:
      containers: [{name: coredns, image: coredns, resources: {limits: {memory: 40Mi}}}]
)";

// A cluster of its own, because its nodes are counted.
class DnsTest : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_CLUSTER();
    cluster.emplace();
    space = cluster->new_namespace();
  }

  SnugResult snug(const Arguments& command) const {
    return run_snug(command +
                    Arguments{"--kubeconfig", cluster->kubeconfig(), "-n", space, "-ojson"});
  }

  static std::vector<std::string> rules_in(const SnugResult& result) {
    std::vector<std::string> rules;
    for (const Doc document = result.json(); const Doc& finding : document["findings"]) {
      rules.push_back(finding["rule"].text());
    }
    return rules;
  }

  // Starts and stops pods until two new ones run. No node may ever hold two new ones.
  void finish_rollout(const std::set<std::string>& old_pods) {
    wait_until("the rolling update", [&] {
      const Doc pods = cluster->get({"pods", "-n", space});
      std::set<std::string> nodes;
      for (const Doc& pod : pods["items"]) {
        const std::string& name = pod.at_path("metadata.name").text();
        const std::string& node = pod.at_path("spec.nodeName").text();
        if (!pod.at_path("metadata.deletionTimestamp").is_null()) {
          cluster->kubectl({"delete", "pod", name, "-n", space, "--force", "--ignore-not-found"});
        } else if (!node.empty() && !old_pods.contains(name)) {
          EXPECT_TRUE(nodes.insert(node).second) << "two replicas are on " << node;
          if (pod.at_path("status.phase").text() == "Running") continue;
          cluster->patch_pod_status(
              space, name, "{phase: Running, conditions: [{type: Ready, status: 'True'}]}");
        }
      }
      return nodes.size() == 2 && pods["items"].children().size() == 2;
    });
  }

  std::set<std::string> running_pods() {
    const auto names = cluster->run_pods(space, 2);
    return {names.begin(), names.end()};
  }

  std::optional<Cluster> cluster;
  std::string space;
};

TEST_F(DnsTest, ThePrintedFixSpreadsTheReplicasAndStillRolls) {
  cluster->add_nodes({{"first"}});
  cluster->apply(space, kCoreDns);
  const auto crowded = running_pods();
  cluster->add_nodes({{"second"}});

  const SnugResult before = snug({"dns"});
  EXPECT_EQ(before.status, 1) << before.errors;
  EXPECT_THAT(rules_in(before),
              testing::UnorderedElementsAre("dns-spread-soft", "dns-autoscaling-off",
                                            "dns-pdb-missing", "dns-memory-low"));
  EXPECT_THAT(before.output, testing::HasSubstr("All 2 replicas are on the node first"));
  EXPECT_THAT(before.output, testing::HasSubstr("for 3 pods and Services"));
  EXPECT_THAT(rules_in(snug({"check"})), testing::IsSupersetOf(rules_in(before)));

  const Doc snippets = before.json()["dns"].children().at(0).at_path("fix.snippets");
  output_of({"sh", "-c",
             R"(kubectl() { "$tool" --kubeconfig "$login" "$@"; }; tool=$0; login=$1; )" +
                 snippets["kubectl"].text(),
             program_path("kubectl"), cluster->kubeconfig()});
  cluster->apply(space, snippets["disruption_budget"].text());
  cluster->apply(space, snippets["autoscaler"].text());
  finish_rollout(crowded);

  // Now each node has a replica, and a new one has nowhere to go until an old one does.
  const auto spread = running_pods();
  cluster->kubectl({"rollout", "restart", "deployment/coredns", "-n", space});
  finish_rollout(spread);
  EXPECT_THAT(rules_in(snug({"dns"})), ElementsAre("dns-autoscaling-off"));

  cluster->kubectl({"scale", "deployment/coredns", "-n", space, "--replicas=3"});
  wait_until("the scheduler to refuse a third replica", [&] {
    return cluster->kubectl({"get", "pods", "-n", space, "-o", "json"})
               .find("anti-affinity rules") != std::string::npos;
  });
  EXPECT_THAT(rules_in(snug({"dns"})), testing::Contains("dns-rollout-stuck"));
}

}  // namespace snug::testbed::dns_test
