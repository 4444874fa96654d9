// The objects have the fields, and about the size, that a real API server gives them.

#include <fmt/format.h>

#include <thread>

#include "base/text.h"
#include "giant.h"

namespace snug::testbed {
namespace {

constexpr const char* kTime = "2025-01-01T00:00:00Z";

std::string uid(std::size_t number) {
  return fmt::format("5f0c7a52-91d4-4e6b-a3c8-{:012x}", number);
}

std::string node_name(std::size_t number) {
  return fmt::format("aks-user-31415926-vmss{:06x}", number);
}

std::string labels_of(const FleetWorkload& workload) {
  return fmt::format(
      R"({{"app.kubernetes.io/name":"{0}","app.kubernetes.io/instance":"{0}",)"
      R"("app.kubernetes.io/version":"1.42.0","app.kubernetes.io/component":"server",)"
      R"("team":"{1}","pod-template-hash":"{2}"}})",
      workload.name, workload.space, kGiantTemplateHash);
}

std::string managed_fields() {
  std::string fields;
  for (int i = 0; i < 40; ++i)
    fields += fmt::format(R"("f:field{}":{{".":{{}},"f:name":{{}}}},)", i);
  return fields;
}

// `more` is further keys, each with a comma after it.
std::string metadata(const FleetWorkload& workload, const std::string& name, std::size_t number,
                     const std::string& more) {
  static const std::string fields = managed_fields();
  return fmt::format(
      R"("metadata":{{{}"name":"{}","namespace":"{}","uid":"{}","resourceVersion":"8675309",)"
      R"("creationTimestamp":"{}","labels":{},"annotations":{{"prometheus.io/scrape":"true"}},)"
      R"("managedFields":[{{"manager":"kube-controller-manager","operation":"Update",)"
      R"("fieldsType":"FieldsV1","fieldsV1":{{{}".":{{}}}}}}]}})",
      more, name, workload.space, uid(number), kTime, labels_of(workload), fields);
}

std::string container(const char* name, const std::string& token) {
  return fmt::format(
      R"({{"name":"{0}","image":"example.test/app:1.42.0",)"
      R"("ports":[{{"name":"http","containerPort":8080,"protocol":"TCP"}}],)"
      R"("env":[{{"name":"LOG_LEVEL","value":"info"}},{{"name":"PORT","value":"8080"}}],)"
      R"("resources":{{"limits":{{"memory":"8Gi"}},"requests":{{"cpu":"500m","memory":"1Gi"}}}},)"
      R"("volumeMounts":[{{"name":"kube-api-access-{1}","readOnly":true,"mountPath":"/token"}}],)"
      R"("readinessProbe":{{"httpGet":{{"path":"/ready","port":"http"}},"periodSeconds":10}},)"
      R"("imagePullPolicy":"IfNotPresent"}})",
      name, token);
}

// Each pod's token has a volume of another name.
std::string pod_spec(const std::string& token, const std::string& node) {
  return fmt::format(
      R"("spec":{{"containers":[{0},{3}],"volumes":[{{"name":"kube-api-access-{1}",)"
      R"("projected":{{"sources":[{{"serviceAccountToken":{{"path":"token"}}}}]}}}}],)"
      R"("restartPolicy":"Always","dnsPolicy":"ClusterFirst","serviceAccountName":"default",)"
      R"("nodeName":"{2}","schedulerName":"default-scheduler","priority":0,"tolerations":[)"
      R"({{"key":"node.kubernetes.io/not-ready","operator":"Exists","effect":"NoExecute"}},)"
      R"({{"key":"node.kubernetes.io/unreachable","operator":"Exists","effect":"NoExecute"}}]}})",
      container(kFleetContainer, token), token, node, container(kFleetSidecar, token));
}

std::string running_status() {
  std::vector<std::string> conditions;
  for (const char* type : {"Initialized", "Ready", "ContainersReady", "PodScheduled"}) {
    conditions.push_back(
        fmt::format(R"({{"type":"{}","status":"True","lastTransitionTime":"{}"}})", type, kTime));
  }
  const auto status_of = [](const char* name) {
    return fmt::format(
        R"({{"name":"{}","state":{{"running":{{"startedAt":"{}"}}}},)"
        R"("lastState":{{}},"ready":true,"restartCount":0,"image":"example.test/app:1.42.0"}})",
        name, kTime);
  };
  return fmt::format(
      R"("status":{{"phase":"Running","conditions":[{0}],"startTime":"{1}","qosClass":"Burstable",)"
      R"("containerStatuses":[{2},{3}]}})",
      join(conditions, ","), kTime, status_of(kFleetContainer), status_of(kFleetSidecar));
}

std::string replica_set_of(const FleetWorkload& workload) {
  return workload.name + "-" + kGiantTemplateHash;
}

std::size_t pod_count(const Fleet& fleet) { return fleet.workloads.size() * kGiantPodsEach; }
std::size_t node_count(const Fleet& fleet) {
  return (pod_count(fleet) - 1) / kGiantPodsPerNode + 1;
}

std::string pod(const Fleet& fleet, std::size_t number) {
  const FleetWorkload& workload = fleet.workloads[number / kGiantPodsEach];
  static const std::string status = running_status();
  const std::string owner = replica_set_of(workload);
  return fmt::format(
      "{{{},{},{}}}",
      metadata(workload, workload.pods[number % kGiantPodsEach], number,
               fmt::format(R"("generateName":"{}-",{})", owner, owned_by("ReplicaSet", owner))),
      pod_spec(std::to_string(number), node_name(number % node_count(fleet))), status);
}

std::string controller(const FleetWorkload& workload, const std::string& own_metadata) {
  return fmt::format(
      R"({{{0},"spec":{{"replicas":{1},"selector":{{"matchLabels":{2}}},)"
      R"("template":{{"metadata":{{"labels":{2}}},{3}}}}},"status":{{"replicas":{1}}}}})",
      own_metadata, kGiantPodsEach, labels_of(workload), pod_spec("own", ""));
}

std::string replica_set(const Fleet& fleet, std::size_t number) {
  const FleetWorkload& workload = fleet.workloads[number];
  return controller(workload, metadata(workload, replica_set_of(workload), number,
                                       owned_by("Deployment", workload.name)));
}

std::string deployment(const Fleet& fleet, std::size_t number) {
  const FleetWorkload& workload = fleet.workloads[number];
  return controller(workload, metadata(workload, workload.name, number, ""));
}

std::string node(const Fleet& /*fleet*/, std::size_t number) {
  return fmt::format(
      R"({{"metadata":{{"name":"{0}","uid":"{1}","labels":{{"kubernetes.io/hostname":"{0}",)"
      R"("kubernetes.io/os":"linux","kubernetes.io/arch":"amd64","agentpool":"user",)"
      R"("node.kubernetes.io/instance-type":"Standard_D16s_v5",)"
      R"("topology.kubernetes.io/region":"eastus","topology.kubernetes.io/zone":"eastus-{2}"}}}},)"
      R"("status":{{"capacity":{3},"allocatable":{3},)"
      R"("conditions":[{{"type":"Ready","status":"True"}}]}}}})",
      node_name(number), uid(number), number % 3 + 1,
      R"({"cpu":"16","memory":"64Gi","pods":"110"})");
}

using MakeObject = std::string (*)(const Fleet& fleet, std::size_t number);

std::string page(const SeenRequest& request, const Fleet& fleet, std::size_t count,
                 MakeObject make) {
  const std::size_t first = parse_integer(request.parameter("continue")).value_or(0);
  const std::size_t limit = parse_integer(request.parameter("limit")).value_or(count);
  const std::size_t last = std::min(count, first + limit);
  std::vector<std::string> items;
  for (std::size_t number = first; number < last; ++number) items.push_back(make(fleet, number));
  return fmt::format(R"({{"metadata":{{"resourceVersion":"1","continue":"{}"}},"items":[{}]}})",
                     last < count ? std::to_string(last) : "", join(items, ","));
}

}  // namespace

std::string owned_by(const char* kind, const std::string& name) {
  return fmt::format(
      R"("ownerReferences":[{{"apiVersion":"apps/v1","kind":"{}","name":"{}","controller":true}}],)",
      kind, name);
}

std::string bookmark(std::int64_t version) {
  return fmt::format(R"({{"type":"BOOKMARK","object":{{"metadata":{{"resourceVersion":"{}"}}}}}})"
                     "\n",
                     version);
}

std::string write_kubeconfig(const TempFolder& folder, const std::string& server) {
  return folder.write("kubeconfig", fmt::format(R"(
current-context: generated
contexts: [{{name: generated, context: {{cluster: generated}}}}]
clusters: [{{name: generated, cluster: {{server: "{}"}}}}]
)",
                                                server));
}

StandIn::Handler api_server_of(const Giant& giant) {
  return [&fleet = giant.fleet](const SeenRequest& request) {
    const auto list = [&](std::size_t count, MakeObject make) {
      return json_reply(page(request, fleet, count, make));
    };
    if (request.path == "/apis") return json_reply(R"({"groups":[]})");
    if (!request.parameter("watch").empty()) {
      return StandInReply{.next_piece = [] {
        std::this_thread::sleep_for(std::chrono::seconds(1));
        return bookmark(1);
      }};
    }
    if (request.path.ends_with("/pods")) return list(pod_count(fleet), pod);
    if (request.path.ends_with("/replicasets")) return list(fleet.workloads.size(), replica_set);
    if (request.path.ends_with("/deployments")) return list(fleet.workloads.size(), deployment);
    if (request.path.ends_with("/nodes")) return list(node_count(fleet), node);
    return json_reply(R"({"metadata":{"resourceVersion":"1"},"items":[]})");
  };
}

}  // namespace snug::testbed
