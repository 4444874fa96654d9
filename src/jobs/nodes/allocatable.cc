#include "nodes/allocatable.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"
#include "kube/node.h"

namespace snug {
namespace {

constexpr Bytes kUsualEviction = 100 * kMi;

// A share of the part of an amount that lies between the bracket before and `up_to`.
struct Bracket {
  std::int64_t up_to;
  std::int64_t per_ten_thousand;
};

constexpr auto kAksCpu =
    std::to_array<Bracket>({{kCore, 600}, {2 * kCore, 400}, {4 * kCore, 200}, {kMaxAmount, 100}});
constexpr auto kEksAndGkeCpu =
    std::to_array<Bracket>({{kCore, 600}, {2 * kCore, 100}, {4 * kCore, 50}, {kMaxAmount, 25}});
constexpr auto kMemoryBrackets = std::to_array<Bracket>(
    {{4 * kGi, 2500}, {8 * kGi, 2000}, {16 * kGi, 1000}, {128 * kGi, 600}, {kMaxAmount, 200}});

std::int64_t share_of(std::int64_t amount, const auto& brackets) {
  std::int64_t from = 0;
  std::int64_t sum = 0;
  for (const Bracket& bracket : brackets) {
    sum += (std::clamp(amount, from, bracket.up_to) - from) * bracket.per_ten_thousand;
    from = bracket.up_to;
  }
  return (sum + 9'999) / 10'000;
}

bool shares_cores(const NodeType& type) {
  return is_one_of(lower(type.name), {"e2-micro", "e2-small", "e2-medium"});
}

// Firmware and the kernel take their part first. For AWS this is Karpenter's allowance; the other
// is a little above what Azure's 4 GiB and 16 GiB nodes are seen to lose.
Bytes capacity_of(Bytes advertised, ManagedService service) {
  return advertised -
         (service == ManagedService::kEks ? advertised * 3 / 40 : 128 * kMi + advertised / 50);
}

Millicores reserved_cpu(const NodeType& type, ManagedService service) {
  if (service == ManagedService::kGke && shares_cores(type)) return 1060;
  const bool is_aks = service == ManagedService::kAks || service == ManagedService::kAksBefore129;
  return share_of(*type.size.cpu, is_aks ? kAksCpu : kEksAndGkeCpu);
}

// With the eviction threshold.
Bytes reserved_memory(const NodeType& type, ManagedService service, int max_pods) {
  const Bytes memory = *type.size.memory;
  switch (service) {
    case ManagedService::kAks:
      return std::min((20 * Bytes{max_pods} + 50) * kMi, memory / 4) + kUsualEviction;
    case ManagedService::kAksBefore129:
      return share_of(memory, kMemoryBrackets) + 750 * kMi;
    case ManagedService::kEks:
      // The image counts the pods that the network interfaces allow, whatever the pool's limit.
      return (255 + 11 * Bytes{type.max_pods.value_or(max_pods)}) * kMi + kUsualEviction;
    case ManagedService::kGke:
      break;
  }
  return (memory < kGi ? 255 * kMi : share_of(memory, kMemoryBrackets)) + kUsualEviction;
}

}  // namespace

ManagedService service_of(const NodeType& type) {
  const std::string provider = lower(type.provider);
  return provider == "azure" ? ManagedService::kAks
         : provider == "aws" ? ManagedService::kEks
                             : ManagedService::kGke;
}

std::string_view name_of(ManagedService service) {
  constexpr std::array<std::string_view, 4> kNames{"AKS 1.29+", "AKS before 1.29", "EKS", "GKE"};
  return kNames.at(static_cast<std::size_t>(service));
}

int default_max_pods(const NodeType& type) {
  if (!type.max_pods) return kUsualMaxPods;
  if (service_of(type) != ManagedService::kEks) return *type.max_pods;
  // As managed node groups cap it.
  return std::min(*type.max_pods, *type.size.cpu < 30 * kCore ? kUsualMaxPods : 250);
}

Total allocatable_of(const NodeType& type, ManagedService service, int max_pods) {
  const Bytes memory =
      capacity_of(*type.size.memory, service) - reserved_memory(type, service, max_pods);
  return {std::max<Millicores>(*type.size.cpu - reserved_cpu(type, service), 0),
          std::max<Bytes>(memory, 0) / kMi * kMi};
}

bool is_burstable(const NodeType& type) {
  const std::string name = lower(type.name);
  const bool is_t_series = service_of(type) == ManagedService::kEks && name.size() > 1 &&
                           name[0] == 't' && std::isdigit(static_cast<unsigned char>(name[1])) != 0;
  return is_t_series || contains(name, "-flex.") || name.starts_with("standard_b") ||
         shares_cores(type);
}

}  // namespace snug
