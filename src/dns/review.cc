#include "dns/review.h"

#include <fmt/format.h>

#include "dns/fixes.h"
#include "dns/spreading.h"

namespace snug {
namespace {

std::optional<std::string> name_of_scaler(DnsScaler scaler) {
  constexpr const char* kNames[] = {"", "none", "EKS", "cluster-proportional-autoscaler", "HPA"};
  if (scaler == DnsScaler::kUnknown) return std::nullopt;
  return kNames[static_cast<int>(scaler)];
}

std::vector<std::string> unknowns_of(const DnsSetup& setup) {
  std::vector<std::string> unknowns;
  const bool on_eks = setup.provider == DnsProvider::kEks;
  if (on_eks && setup.scaler == DnsScaler::kUnknown && !setup.needs_newer_addon()) {
    unknowns.emplace_back(
        "EKS's own autoscaler cannot be seen from inside the cluster. To check it, give "
        "--addon-config the output of 'aws eks describe-addon'.");
  }
  if (on_eks && !can_autoscale(setup.addon).has_value()) {
    unknowns.emplace_back(
        "The add-on's version is unknown, and old ones refuse autoScaling. To check it, give "
        "--addon-version or --addon-schema.");
  }
  if (setup.nodes.empty() && !setup.on_fargate) {
    unknowns.emplace_back(
        "No nodes were read. Required spreading needs a node for each replica, and leaves the "
        "others Pending.");
  }
  return unknowns;
}

}  // namespace

DnsServer review_dns(const DnsSetup& setup) {
  constexpr const char* kSpreading[] = {"none", "preferred", "required"};
  DnsServer server{
      .key = setup.key,
      .provider = std::string(name_of(setup.provider)),
      .addon_version = setup.addon.version ? setup.addon.version->text() : "",
      .replicas = setup.replicas,
      .spreading = setup.on_fargate ? "fargate" : kSpreading[static_cast<int>(spreading_of(setup))],
      .autoscaler = name_of_scaler(setup.scaler),
      .has_budget = setup.has_budget,
      .unknowns = unknowns_of(setup),
      .fix = setup.provider == DnsProvider::kEks ? addon_fix(setup)
             : setup.is_locked()                 ? provider_fix(setup)
                                                 : deployment_fix(setup)};
  const int replicas = std::max(setup.replicas, 2);
  if (const auto nodes = eligible_nodes(setup);
      nodes && *nodes < replicas && !setup.on_fargate && !setup.is_locked()) {
    server.fix.cautions.push_back(
        fmt::format("Add nodes first: {} replicas need as many, and {} can take one. The rest "
                    "would stay Pending.",
                    replicas, *nodes));
  }
  return server;
}

}  // namespace snug
