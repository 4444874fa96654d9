#pragma once

#include <optional>

#include "kube/workload.h"

namespace snug {

// What a CoreDNS replica needs at a cluster's size. Quiet days do not show it: at start-up it lists
// every Service and endpoint at once.
struct DnsMemory {
  Bytes need = 0;

  Bytes request() const { return round_up(need, 10 * kMi); }
  // The lowest limit that is no finding.
  Bytes least_limit() const { return need + need / 4; }
  // What a limit that is too low is raised to.
  Bytes ample_limit() const;
};

// Whether it runs CoreDNS or kube-dns. One that is scaled to zero has been replaced.
bool is_dns_deployment(const Controller& controller);

// The container that answers lookups, in a DNS Deployment's pod.
const Container& dns_server_in(const PodSpec& spec);

// By CoreDNS's own measurements. Nothing for another server.
std::optional<DnsMemory> dns_memory(const Container& server, const ObjectCounts& counts);
// Also nothing unless the container is the server of a DNS Deployment.
std::optional<DnsMemory> dns_memory(const Workload& workload, const Container& container,
                                    const ObjectCounts& counts);

}  // namespace snug
