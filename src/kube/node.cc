#include "kube/node.h"

#include "base/text.h"

namespace snug {
namespace {

Total read_total(const Doc& map) {
  const Amounts amounts = read_amounts(map);
  return {amounts.cpu.value_or(0), amounts.memory.value_or(0)};
}

}  // namespace

std::string Node::pool() const {
  if (is_fargate()) return "fargate";
  const std::string& name =
      meta.labels.first_of({"karpenter.sh/nodepool", "kubernetes.azure.com/agentpool", "agentpool",
                            "eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name",
                            "cloud.google.com/gke-nodepool", "worker.gardener.cloud/pool",
                            "worker.garden.sapcloud.io/group", "kops.k8s.io/instancegroup"});
  return name.empty() ? "default" : name;
}

const std::string& Node::instance_type() const {
  return meta.labels.first_of(
      {"node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type"});
}

const std::string& Node::region() const {
  return meta.labels.first_of(
      {"topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region"});
}

bool Node::is_fargate() const { return lower(meta.labels[kComputeType]) == "fargate"; }

Node read_node(Meta meta, const Doc& object) {
  const Doc& status = object["status"];
  const Doc& allocatable = status[status["allocatable"].is_map() ? "allocatable" : "capacity"];
  Node node{.meta = std::move(meta),
            .capacity = read_total(status["capacity"]),
            .allocatable = read_total(allocatable),
            .other_allocatable = read_other_resources(allocatable),
            .cordoned = object.at_path("spec.unschedulable").is_true()};
  for (const Doc& taint : object.at_path("spec.taints")) {
    node.taints.push_back({taint["key"].text(), taint["value"].text(), taint["effect"].text()});
  }
  for (const Doc& condition : status["conditions"]) {
    if (condition["type"].text() == "Ready") node.ready = condition["status"].text() == "True";
  }
  return node;
}

Amounts read_amounts(const Doc& map, std::string_view key_prefix) {
  Amounts amounts;
  for (const Resource which : kResources) {
    const Doc& value = map[std::string(key_prefix).append(key_of(which))];
    if (value.is_null()) continue;
    amounts[which] = parse_amount(which, trim(value.text()));
    if (amounts[which] < 0) amounts[which].reset();
  }
  return amounts;
}

OtherResources read_other_resources(const Doc& map) {
  OtherResources others;
  for (const Doc& entry : map) {
    if (is_one_of(entry.key(), {"cpu", "memory"})) continue;
    if (const auto amount = parse_units(trim(entry.text())); amount > 0) {
      others[entry.key()] = *amount;
    }
  }
  return others;
}

}  // namespace snug
