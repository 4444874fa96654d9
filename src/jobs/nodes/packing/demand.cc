#include "nodes/packing/demand.h"

#include <algorithm>

#include "kube/pod_math.h"

namespace snug {
namespace {

Total scored_request(PodSpec spec) {
  for (Container& container : spec.containers) {
    for (const Resource which : kResources) {
      Amount& request = container.resources.requests[which];
      request = request.value_or(kScoredWhenUnset[which]);
    }
  }
  return effective_request(spec);
}

// Init containers and sidecars add up for every resource as they do for CPU.
std::int64_t other_request(const PodSpec& spec, const std::string& name) {
  PodSpec as_cpu;
  for (const Container& container : spec.containers) {
    Container& stand_in = as_cpu.containers.emplace_back(Container{.role = container.role});
    const auto found = container.other_requests.find(name);
    if (found != container.other_requests.end()) stand_in.resources.requests.cpu = found->second;
  }
  return effective_request(as_cpu).cpu;
}

}  // namespace

PodGroup pod_group_of(const PodSpec& admitted_spec) {
  PodGroup group{.requests = effective_request(admitted_spec),
                 .scored_requests = scored_request(admitted_spec),
                 .placement = admitted_spec.placement};
  for (const Container& container : admitted_spec.containers) {
    for (const auto& [name, amount] : container.other_requests) {
      if (amount > 0) group.other_requests[name] = other_request(admitted_spec, name);
    }
  }
  return group;
}

}  // namespace snug
