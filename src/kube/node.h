#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kube/meta.h"
#include "kube/resources.h"

namespace snug {

// Resources other than CPU and memory, such as `nvidia.com/gpu`, in whole units.
using OtherResources = std::map<std::string, std::int64_t>;

// The kubelet's default.
constexpr int kUsualMaxPods = 110;

// A label of EKS nodes, and an annotation of pods: "fargate" or "ec2".
constexpr std::string_view kComputeType = "eks.amazonaws.com/compute-type";

struct Taint {
  std::string key;
  std::string value;
  std::string effect;

  bool operator==(const Taint&) const = default;
};

struct Node {
  Meta meta;
  Total capacity;
  Total allocatable;
  OtherResources other_allocatable;  // `pods` is among them.
  std::vector<Taint> taints;
  bool ready = false;
  bool cordoned = false;

  // By the provider's label. Nodes with none are in the pool "default".
  std::string pool() const;
  const std::string& instance_type() const;
  const std::string& region() const;
  bool is_fargate() const;
};

Node read_node(Meta meta, const Doc& object);

// Both read a map of resource names to quantities, and leave out what does not parse.
Amounts read_amounts(const Doc& map, std::string_view key_prefix = "");
OtherResources read_other_resources(const Doc& map);

}  // namespace snug
