// snug's pod arithmetic against the real control plane, on generated pods. Each pod of a namespace
// has a priority class and a quota of its own, whose usage is the pod's effective request.

#include "kube/pod_math.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "admission_fixture.h"
#include "base/text.h"
#include "kube/workload.h"
#include "support/objects.h"

namespace snug::pod_math_test {

constexpr int kNamespaces = 12;
constexpr int kPodsEach = 30;

class Generator {
 public:
  // Every fourth namespace has none. Defaults lie above what pods ask for, so that few are refused.
  std::string limit_range(int space) {
    if (space % 4 == 0) return "";
    std::vector<std::string> parts = {"type: Container"};
    for (const auto& [key, low] : {std::pair{"defaultRequest", 1}, {"default", 9}, {"max", 13}}) {
      if (below(3) > 0) parts.push_back(fmt::format("{}: {}", key, amounts(low)));
    }
    return fmt::format(
        "---\n{{apiVersion: v1, kind: LimitRange, metadata: {{name: r, namespace: "
        "math-{}}}, spec: {{limits: [{{{}}}]}}}}\n",
        space, join(parts, ", "));
  }

  std::string pod(int space, int index) {
    const std::string inits = containers("init", below(4));
    const std::string apps = containers("app", 1 + below(2));
    std::string more;
    if (below(4) == 0) more += ", runtimeClassName: heavy, overhead: {cpu: 250m, memory: 120Mi}";
    // Not an empty block: 1.34 then calls the pod BestEffort, and snug goes by its containers.
    const std::string pod_level = below(5) == 0 ? resources(80) : "";
    if (contains(pod_level, "cpu") || contains(pod_level, "memory")) {
      more += ", resources: " + pod_level;
    }
    return fmt::format(
        "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: p{1}, namespace: "
        "math-{0}}}, spec: {{schedulerName: none, priorityClassName: p{1}, "
        "initContainers: [{2}], containers: [{3}]{4}}}}}\n",
        space, index, inits, apps, more);
  }

 private:
  int below(int bound) { return static_cast<int>(random_() % bound); }

  // From `low` to `low + 3` steps, of either resource or both.
  std::string amounts(int low) {
    std::vector<std::string> parts;
    if (below(4) > 0) parts.push_back(fmt::format("cpu: {}m", (low + below(4)) * 125));
    if (below(4) > 0) parts.push_back(fmt::format("memory: {}Mi", (low + below(4)) * 48));
    return "{" + join(parts, ", ") + "}";
  }

  std::string resources(int low) {
    const int shape = below(6);
    const std::string small = amounts(low);
    const std::string large = amounts(low + 4);
    if (shape == 0) return "{}";
    if (shape == 1) return "{requests: " + small + "}";
    if (shape == 2) return "{requests: " + small + ", limits: " + large + "}";
    return "{limits: " + (shape == 3 ? small : large) + "}";
  }

  std::string containers(const std::string& prefix, int count) {
    std::vector<std::string> made;
    for (int index = 0; index < count; ++index) {
      const bool is_sidecar = prefix == "init" && below(2) == 0;
      made.push_back(fmt::format("{{name: {}{}, image: x, resources: {}{}}}", prefix, index,
                                 resources(0), is_sidecar ? ", restartPolicy: Always" : ""));
    }
    return join(made, ", ");
  }

  std::mt19937 random_{20240607};  // NOLINT(cert-msc51-cpp): the same pods on every run.
};

std::string groundwork() {
  std::string objects =
      "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: heavy}, handler: h, "
      "overhead: {podFixed: {cpu: 250m, memory: 120Mi}}}\n";
  for (int index = 0; index < kPodsEach; ++index) {
    objects += fmt::format(
        "---\n{{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, "
        "metadata: {{name: p{}}}, value: 1}}\n",
        index);
  }
  for (int space = 0; space < kNamespaces; ++space) {
    objects += fmt::format(
        "---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: math-{}}}}}\n", space);
  }
  return objects;
}

std::string quota_for(const Doc& pod) {
  return fmt::format(
      "---\n{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: {0}, namespace: "
      "{1}}}, spec: {{hard: {{requests.cpu: 1k, requests.memory: 1Ti}}, "
      "scopeSelector: {{matchExpressions: [{{scopeName: PriorityClass, operator: In, "
      "values: [{0}]}}]}}}}}}\n",
      pod.at_path("metadata.name").text(), pod.at_path("metadata.namespace").text());
}

std::map<std::string, Doc> by_name(const std::string& kind) {
  std::map<std::string, Doc> objects;
  const Doc list = admission_cluster().get({kind, "-A"});
  for (const Doc& item : list["items"]) {
    const std::string& space = item.at_path("metadata.namespace").text();
    if (space.starts_with("math-"))
      objects[space + "/" + item.at_path("metadata.name").text()] = item;
  }
  return objects;
}

TEST(RealPodMath, EqualsTheControlPlanesOnGeneratedPods) {
  SKIP_WITHOUT_CLUSTER();
  const TempFolder folder;
  const auto create = [&](const std::string& objects) {
    return succeeds({"kubectl", "--kubeconfig", admission_cluster().kubeconfig(), "--cache-dir",
                     folder.path("cache"), "create", "--validate=false", "-f",
                     folder.write("objects.yaml", objects)});
  };
  Generator generator;
  std::string ranges;
  std::string pods;
  for (int space = 0; space < kNamespaces; ++space) {
    ranges += generator.limit_range(space);
    for (int index = 0; index < kPodsEach; ++index) pods += generator.pod(space, index);
  }
  ASSERT_TRUE(create(groundwork() + ranges));
  wait_until("the service accounts",
             [] { return by_name("serviceaccounts").size() == kNamespaces; });
  create(pods);  // The server refuses the few that are invalid.

  const auto admitted_pods = by_name("pods");
  ASSERT_GE(admitted_pods.size(), 300);
  std::string quotas;
  for (const auto& [name, pod] : admitted_pods) quotas += quota_for(pod);
  ASSERT_TRUE(create(quotas));
  std::map<std::string, Doc> usage;
  wait_until("the quotas' usage", [&] {
    usage = by_name("resourcequotas");
    return std::ranges::all_of(
        usage, [](const auto& quota) { return quota.second.at_path("status.used").is_map(); });
  });

  std::map<std::string, int> classes;
  const Inventory inventory = inventory_of(ranges + pods);
  for (const Workload& workload : find_workloads(inventory)) {
    const auto pod = admitted_pods.find(workload.key.text());
    if (pod == admitted_pods.end()) continue;
    SCOPED_TRACE(to_yaml(pod->second["spec"]));
    const std::string& qos = pod->second.at_path("status.qosClass").text();
    ++classes[qos];
    EXPECT_EQ(name_of(qos_of(workload.spec)), qos) << pod->first;
    const Doc& used = usage.at(pod->first).at_path("status.used");
    for (const Resource which : kResources) {
      EXPECT_EQ(effective_request(workload.spec)[which],
                parse_amount(which, used[fmt::format("requests.{}", key_of(which))].text()))
          << pod->first << " " << key_of(which);
    }
  }
  EXPECT_EQ(classes.size(), 3);
  RecordProperty("pods", static_cast<int>(admitted_pods.size()));
}

}  // namespace snug::pod_math_test
