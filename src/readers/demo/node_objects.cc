#include <fmt/format.h>

#include "base/yaml.h"
#include "demo/objects.h"
#include "kube/node.h"

namespace snug::demo {
namespace {

struct Shape {
  Total capacity;
  Total reserved;
  int pods = 0;
};

Doc amounts_of(Millicores cpu, Bytes memory, int pods) {
  return Doc::map({{"cpu", cpu_quantity(cpu)},
                   {"memory", fmt::format("{}Ki", memory / kKi)},
                   {"pods", std::to_string(pods)}});
}

Doc node_of(std::string_view prefix, int number, Doc labels, Doc taints, const Shape& shape) {
  const int zone = number % 3;
  const std::string name = fmt::format("{}ip-10-0-{}-{}.ec2.internal", prefix,
                                       32 * zone + number / 3, 11 + number * 37 % 240);
  labels.set("kubernetes.io/hostname", name);
  labels.set("kubernetes.io/os", "linux");
  labels.set("kubernetes.io/arch", "amd64");
  labels.set("topology.kubernetes.io/region", "us-east-1");
  labels.set("topology.kubernetes.io/zone", fmt::format("us-east-1{}", "abc"[zone]));
  Doc status = parse_yaml("conditions: [{type: Ready, status: 'True'}]", "the sample");
  status.set("capacity", amounts_of(shape.capacity.cpu, shape.capacity.memory, shape.pods));
  status.set("allocatable", amounts_of(shape.capacity.cpu - shape.reserved.cpu,
                                       shape.capacity.memory - shape.reserved.memory, shape.pods));
  return Doc::map({{"kind", "Node"},
                   {"metadata", Doc::map({{"name", name}, {"labels", std::move(labels)}})},
                   {"spec", Doc::map({{"taints", std::move(taints)}})},
                   {"status", std::move(status)}});
}

Doc taint_of(std::string_view key, std::string_view value) {
  return Doc::list({Doc::map({{"key", key}, {"value", value}, {"effect", "NoSchedule"}})});
}

}  // namespace

Doc node_object(const PoolRow& pool, int number) {
  // EKS's reservations, for two cores or more. The kernel keeps about 4% of the memory.
  const Millicores reserved_cpu =
      70 + 5 * std::min(pool.cores - 2, 2) + 5 * std::max(pool.cores - 4, 0) / 2;
  const Shape shape{.capacity = {pool.cores * kCore, pool.memory_gi * 983 * kMi},
                    .reserved = {reserved_cpu, (255 + 11 * pool.max_pods + 100) * kMi},
                    .pods = pool.max_pods};
  return node_of("", number,
                 Doc::map({{"eks.amazonaws.com/nodegroup", pool.name},
                           {"eks.amazonaws.com/capacityType", "ON_DEMAND"},
                           {"node.kubernetes.io/instance-type", pool.instance}}),
                 pool.taint.empty() ? Doc::list() : taint_of(pool.taint, "true"), shape);
}

// A Fargate node's capacity says nothing about what its one pod is billed for.
Doc fargate_node_object(int number) {
  return node_of("fargate-", number, Doc::map({{kComputeType, kFargate}}),
                 taint_of(kComputeType, kFargate), {{2 * kCore, 7680 * kMi}, {0, 100 * kMi}, 1});
}

}  // namespace snug::demo
