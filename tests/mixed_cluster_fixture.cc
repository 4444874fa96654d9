#include "mixed_cluster_fixture.h"

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include "base/time.h"
#include "base/yaml.h"
#include "kube/edit.h"
#include "kube/pod_math.h"
#include "support/pool_dice.h"

namespace snug::testbed {
namespace {

constexpr Timestamp kEndTime = 1'780'012'800;
constexpr int kNodes = 6;
// An annotation of a workload: the number of its pod that is resized.
constexpr const char* kResized = "example.org/resized";

std::string pod_name(const std::string& workload, int number) {
  return fmt::format("{}-7d9c5b6f4-x2x7{}", workload, "bcdfg"[number]);
}

std::string block_of(const Resources& resources) {
  const auto side = [](const Amounts& amounts) {
    std::string text;
    for (const Resource which : kResources) {
      if (!amounts[which]) continue;
      text += fmt::format("{}: '{}', ", key_of(which), quantity_of(which, *amounts[which]));
    }
    return text;
  };
  return fmt::format("{{requests: {{{}}}, limits: {{{}}}}}", side(resources.requests),
                     side(resources.limits));
}

class Generator {
 public:
  explicit Generator(std::uint32_t seed) : dice_(seed) {
    made_.usage = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  }

  MixedCluster make() {
    for (const char* ns : {"shop", "bank", "data", "far-a", "far-b"}) {
      ns_ = ns;
      add_namespace_limits();
      for (int number = 0; number < 4; ++number) add_workload(fmt::format("{}{}", ns, number));
    }
    add_dns();
    return std::move(made_);
  }

 private:
  void add(const char* api, const char* kind, const std::string& name, const std::string& spec,
           const std::string& metadata = "") {
    const std::string text = fmt::format(
        "{{apiVersion: {}, kind: {}, metadata: {{name: {}, namespace: {}, {}}}, spec: {{{}}}}}",
        api, kind, name, ns_, metadata, spec);
    made_.sources += "---\n" + to_yaml(parse_yaml(text, "generated"));
  }

  std::string among(const std::vector<std::string>& choices) { return dice_.among(choices); }

  void add_namespace_limits() {
    if (dice_.percent(40)) {
      const std::string item = among(
          {"type: Container, max: {cpu: '2', memory: 4Gi}",
           "type: Container, min: {cpu: 50m, memory: 64Mi}",
           "type: Container, default: {memory: 2Gi}, defaultRequest: {cpu: 100m, memory: 128Mi}",
           "type: Container, default: {memory: 2Gi}, maxLimitRequestRatio: {memory: '4'}",
           "type: Pod, max: {memory: 6Gi}"});
      add("v1", "LimitRange", "bounds", "limits: [{" + item + "}]");
    }
    if (dice_.percent(40)) {
      const std::string scopes =
          among({"", "", "scopes: [Terminating], ", "scopes: [NotTerminating], "});
      add("v1", "ResourceQuota", "budget",
          scopes + among({"hard: {requests.cpu: '8'}", "hard: {requests.memory: 12Gi}",
                          "hard: {limits.memory: 40Gi}", "hard: {limits.cpu: '30'}"}));
    }
  }

  Resources any_resources() {
    Resources made;
    for (const Resource which : kResources) {
      const std::int64_t request = which == Resource::kCpu
                                       ? dice_.one_of({100, 250, 550, 1100, 2000})
                                       : dice_.one_of({128, 256, 700, 1024, 2048}) * kMi;
      if (dice_.percent(90)) made.requests[which] = request;
      if (dice_.percent(which == Resource::kCpu ? 40 : 75)) {
        made.limits[which] = request * dice_.one_of({1, 1, 2});
      }
    }
    return made;
  }

  // A daily wave, of one pod.
  void add_usage(const std::string& workload, const std::string& container, Seconds length,
                 int millicores, int mebibytes) {
    const std::string names =
        fmt::format("{},{},{},{}", ns_, workload, pod_name(workload, 0), container);
    for (Seconds ago = length; ago > 0; ago -= 10 * kMinute) {
      const double level = 0.85 + 0.15 * std::sin(6.2832 * static_cast<double>(ago) / kDay);
      fmt::format_to(std::back_inserter(made_.usage), "{},{},{:.4f},{}\n",
                     kEndTime - ago + 10 * kMinute, names, level * millicores / kCore,
                     std::llround(level * mebibytes * kMi));
    }
  }

  Seconds any_length() { return dice_.one_of({0, 3, 30, 200, 200, 200, 200}) * kHour; }

  std::string container(const std::string& workload, const std::string& name, Seconds length,
                        const std::string& more = "") {
    const int millicores = dice_.one_of({20, 80, 300, 900});
    add_usage(workload, name, length, millicores, dice_.one_of({40, 110, 400, 1200}));
    return fmt::format("{{name: {}, image: app, {}resources: {}}}, ", name, more,
                       block_of(any_resources()));
  }

  void add_workload(const std::string& name) {
    const Seconds length = any_length();
    std::string apps = container(name, "app", length);
    if (dice_.percent(25)) apps += container(name, "proxy", length);
    std::string inits;
    if (dice_.percent(20)) inits += container(name, "logs", length, "restartPolicy: Always, ");
    if (dice_.percent(20)) inits += container(name, "setup", 0);
    std::string pod = fmt::format("containers: [{}], ", apps);
    if (!inits.empty()) pod += fmt::format("initContainers: [{}], ", inits);
    if (dice_.percent(12)) {
      pod += among(
          {"resources: {requests: {cpu: '7', memory: 7Gi}}", "resources: {requests: {cpu: '7'}}"});
    }

    const int replicas = dice_.between(1, 4);
    const bool on_fargate = ns_.starts_with("far");
    std::string metadata;
    if (dice_.percent(10)) {
      metadata =
          "creationTimestamp: '2026-01-01T00:00:00Z', labels: {addonmanager.kubernetes.io/mode: "
          "Reconcile}";
    } else if (!on_fargate && replicas > 2 && dice_.percent(40)) {
      metadata = fmt::format("annotations: {{{}: '{}'}}", kResized, dice_.between(0, replicas - 1));
    }
    add("apps/v1", "Deployment", name,
        fmt::format("replicas: {}, selector: {{matchLabels: {{app: {}}}}}, template: {{metadata: "
                    "{{labels: {{app: {}}}, {}}}, spec: {{{}}}}}",
                    replicas, name, name,
                    on_fargate ? "annotations: {eks.amazonaws.com/compute-type: fargate}" : "",
                    pod),
        metadata);
    add_autoscaler(name, replicas);
  }

  void add_autoscaler(const std::string& name, int replicas) {
    const std::string target = "{apiVersion: apps/v1, kind: Deployment, name: " + name + "}";
    if (dice_.percent(30)) {
      const std::string resource = among({"cpu", "cpu", "memory"});
      const int percent = dice_.one_of({50, 70, 85, 95});
      add("autoscaling/v2", "HorizontalPodAutoscaler", name,
          fmt::format("scaleTargetRef: {}, minReplicas: {}, maxReplicas: 8, metrics: [{{type: "
                      "Resource, resource: {{name: {}, target: {{type: Utilization, "
                      "averageUtilization: {}}}}}}}]",
                      target, dice_.between(1, replicas), resource, percent));
    } else if (dice_.percent(15)) {
      add("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", name,
          fmt::format("targetRef: {}, resourcePolicy: {{containerPolicies: [{{containerName: '*', "
                      "controlledValues: RequestsOnly, controlledResources: [{}]}}]}}",
                      target, among({"cpu", "memory", "cpu, memory"})));
    }
  }

  void add_dns() {
    ns_ = "kube-system";
    add_usage("coredns", "coredns", any_length(), 10, 25);
    const int replicas = dice_.between(1, 3);
    add("apps/v1", "Deployment", "coredns",
        fmt::format("replicas: {}, selector: {{matchLabels: {{k8s-app: kube-dns}}}}, template: "
                    "{{metadata: {{labels: {{k8s-app: kube-dns}}}}, spec: {{containers: [{{name: "
                    "coredns, image: coredns, resources: {{requests: {{cpu: 100m, memory: 30Mi}}, "
                    "limits: {{{}}}}}}}]}}}}",
                    replicas, among({"", "memory: 45Mi", "memory: 45Mi", "memory: 170Mi"})));
  }

  Dice dice_;
  std::string ns_;
  MixedCluster made_;
};

// Twice the first container's CPU request, where no limit is in the way.
Doc with_more_cpu(const Doc& spec) {
  const Resources own = read_pod_spec(spec).find("app")->resources;
  if (!own.requests.cpu || own.limits.cpu || spec.find("resources") != nullptr) return spec;
  return edited(spec, {Path{{.key = "containers"}, {.key = "name", .item = "app"}} +
                           path_of("resources.requests.cpu"),
                       cpu_quantity(2 * *own.requests.cpu)});
}

}  // namespace

MixedCluster mixed_cluster(std::uint32_t seed) { return Generator(seed).make(); }

std::string running_objects(const std::string& sources, bool resized) {
  std::string text;
  for (int node = 0; node < kNodes; ++node) {
    text += fmt::format(
        "---\n{{apiVersion: v1, kind: Node, metadata: {{name: n{0}, labels: "
        "{{kubernetes.io/hostname: n{0}, node.kubernetes.io/instance-type: m6i.8xlarge}}}}, "
        "status: "
        "{{allocatable: {{cpu: 31, memory: 120Gi, pods: 110}}, conditions: [{{type: Ready, status: "
        "'True'}}]}}}}\n",
        node);
  }
  int placed = 0;
  parse_yaml_documents(sources, "sources", [&](const Doc& object) {
    if (object["kind"].text() != "Deployment") return;
    const std::string& name = object.at_path("metadata.name").text();
    const std::string& ns = object.at_path("metadata.namespace").text();
    const Doc& written = object.at_path("spec.template");
    for (int number = 0; number < object.at_path("spec.replicas").integer(); ++number) {
      const bool is_resized = resized && object.at_path("metadata.annotations")[kResized].text() ==
                                             std::to_string(number);
      Doc spec = is_resized ? with_more_cpu(written["spec"]) : written["spec"];
      spec.set("nodeName", ns.starts_with("far") ? fmt::format("fargate-ip-{}", ++placed)
                                                 : fmt::format("n{}", ++placed % kNodes));
      Doc labels = written.at_path("metadata.labels");
      labels.set("pod-template-hash", "7d9c5b6f4");
      const Doc owner = Doc::map({{"apiVersion", "apps/v1"},
                                  {"kind", "ReplicaSet"},
                                  {"name", name + "-7d9c5b6f4"},
                                  {"controller", true}});
      const Doc metadata = Doc::map({{"name", pod_name(name, number)},
                                     {"namespace", ns},
                                     {"labels", labels},
                                     {"ownerReferences", Doc::list({owner})}});
      text += "---\n" + to_yaml(Doc::map({{"apiVersion", "v1"},
                                          {"kind", "Pod"},
                                          {"metadata", metadata},
                                          {"spec", spec},
                                          {"status", Doc::map({{"phase", "Running"}})}}));
    }
  });
  return text;
}

}  // namespace snug::testbed
