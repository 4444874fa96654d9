#include <fmt/format.h>

#include <algorithm>

#include "dns/fix_parts.h"
#include "dns/fixes.h"
#include "dns/spreading.h"
#include "platform/fargate.h"

namespace snug {
namespace {

constexpr std::int64_t kMinReplicas = 2;
constexpr std::int64_t kMaxReplicas = 100;

Doc as_list(const Doc& doc) { return doc.is_list() ? doc : Doc::list(); }

// Setting `affinity` replaces the add-on's own, which is what keeps CoreDNS off Windows nodes.
void keep_to_linux(Doc& values) {
  const std::string path = fmt::format("affinity.nodeAffinity.{}.nodeSelectorTerms", kRequiredKey);
  Doc terms = as_list(values.at_path(path));
  if (terms.children().empty()) terms.push(Doc::map());
  Doc narrowed = Doc::list();
  for (Doc term : terms) {
    Doc expressions = as_list(term["matchExpressions"]);
    for (const Doc& wanted : {expression("kubernetes.io/os", {"linux"}),
                              expression("kubernetes.io/arch", {"amd64", "arm64"})}) {
      const auto has_key = [&](const Doc& one) {
        return one["key"].text() == wanted["key"].text();
      };
      if (std::ranges::none_of(expressions, has_key)) expressions.push(wanted);
    }
    set_path(term, "matchExpressions", std::move(expressions));
    narrowed.push(std::move(term));
  }
  set_path(values, path, std::move(narrowed));
}

void keep_apart(Doc& values, const DnsSetup& setup) {
  const auto does_already = [&](const PodTerm& term) { return is_about_itself(term, setup); };
  if (std::ranges::any_of(read_placement(values).anti_affinity, does_already)) return;
  const std::string path = fmt::format("affinity.podAntiAffinity.{}", kRequiredKey);
  Doc terms = as_list(values.at_path(path));
  terms.push(pod_term_document(one_per_node(setup)));
  set_path(values, path, std::move(terms));
}

void turn_on_autoscaling(DnsFix& fix, const DnsSetup& setup) {
  Doc& values = fix.configuration_values;
  const auto least = values.at_path("autoScaling.minReplicas").integer().value_or(kMinReplicas);
  const auto most = values.at_path("autoScaling.maxReplicas").integer().value_or(kMaxReplicas);
  set_path(values, "autoScaling.enabled", true);
  set_path(values, "autoScaling.minReplicas", least);
  set_path(values, "autoScaling.maxReplicas", std::max(least, most));
  if (values["replicaCount"].integer().value_or(least) < kMinReplicas) {
    values.set("replicaCount", kMinReplicas);
  }
  if (setup.scaler != DnsScaler::kEks && setup.replicas > least) {
    fix.cautions.push_back(
        fmt::format("There are {} replicas now, and EKS runs one for each 16 nodes or 256 cores. "
                    "Raise minReplicas if {} would be too few.",
                    setup.replicas, least));
  }
}

void set_resources(DnsFix& fix, const DnsSetup& setup) {
  Resources amounts = with_enough_memory(setup);
  if (setup.on_fargate) {
    const Resources& now = setup.server.resources;
    const auto requested = [&](Resource which) {
      return now.requests[which].value_or(now.limits[which].value_or(0));
    };
    const auto size =
        billed_size({requested(Resource::kCpu),
                     std::max(requested(Resource::kMemory), amounts.limits.memory.value_or(0))});
    if (size) {
      const Total full = largest_request(*size);
      amounts.requests = amounts.limits = {full.cpu, full.memory};
    } else {
      fix.cautions.emplace_back("No Fargate size holds these requests. Lower them.");
    }
  }
  if (amounts == Resources{}) return;
  Doc block = fix.configuration_values["resources"];
  write_resources(block, amounts);
  fix.configuration_values.set("resources", std::move(block));
}

void add_cautions(DnsFix& fix, const DnsSetup& setup) {
  if (!setup.addon.values) {
    fix.cautions.emplace_back(
        "These values replace any that the add-on has. To keep yours, give --addon-config the "
        "output of 'aws eks describe-addon'. If that finds no add-on, create it with these.");
  }
  if (setup.has_own_scaler()) {
    fix.cautions.emplace_back(
        "autoScaling is left as it is, because another autoscaler already sets the replicas.");
  }
  if (setup.needs_newer_addon()) {
    fix.cautions.emplace_back(
        "The add-on must be upgraded with these values. 'aws eks describe-addon-versions "
        "--addon-name coredns --kubernetes-version VERSION' lists those that the cluster can run.");
  }
  const Doc& caveat = addon_facts()["caveats"][fix.addon_version];
  if (!caveat.is_null()) fix.cautions.push_back(caveat.text());
}

}  // namespace

DnsFix addon_fix(const DnsSetup& setup) {
  DnsFix fix{.configuration_values = setup.values.repaired};
  Doc& values = fix.configuration_values;
  if (const auto upgrade = setup.addon_upgrade()) fix.addon_version = upgrade->text();
  keep_to_linux(values);
  keep_apart(values, setup);
  if (!setup.has_own_scaler()) turn_on_autoscaling(fix, setup);
  if (values.at_path("podDisruptionBudget.enabled").text() == "false" && !setup.budget) {
    set_path(values, "podDisruptionBudget.enabled", true);
  }
  set_resources(fix, setup);
  add_cautions(fix, setup);

  // With no version, eksctl and CDK would move to their default one.
  std::string version = fix.addon_version;
  if (setup.addon.version && !setup.needs_newer_addon()) version = setup.addon.version->text();
  fix.snippets = addon_snippets(values, setup.addon, version);
  for (Snippet& more : scaler_snippets(setup)) fix.snippets.push_back(std::move(more));
  return fix;
}

}  // namespace snug
