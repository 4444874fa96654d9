#pragma once

#include <optional>

#include "dns/setup.h"

namespace snug {

constexpr std::string_view kHostname = "kubernetes.io/hostname";

// How firmly the scheduler keeps the replicas on different nodes.
enum class Spreading : std::uint8_t { kNone, kPreferred, kRequired, kFargate };

constexpr std::string_view name_of(Spreading spreading) {
  constexpr std::string_view kNames[] = {"none", "preferred", "required", "fargate"};
  return kNames[static_cast<int>(spreading)];
}

// By the pods' rules alone, so never kFargate, where each pod has a machine of its own.
Spreading spreading_of(const DnsSetup& setup);

// Whether the term is about the DNS pods themselves.
bool is_about_itself(const PodTerm& term, const DnsSetup& setup);

// A rule that allows one replica for each value of a node label.
struct DnsExclusion {
  std::string topology_key;
  bool across_versions = true;  // So that a new pod cannot start beside an old one.
  std::optional<int> room;      // For how many replicas. Nothing if the nodes are unknown.
};
// The one with the least room.
std::optional<DnsExclusion> tightest_exclusion(const DnsSetup& setup);

// How many nodes could take a replica now. Nothing if they are unknown.
std::optional<int> eligible_nodes(const DnsSetup& setup);

}  // namespace snug
