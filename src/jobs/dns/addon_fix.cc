#include <fmt/format.h>

#include <algorithm>

#include "config/rule_ids.h"
#include "dns/dns.h"
#include "dns/fix_parts.h"
#include "dns/setup.h"
#include "kube/edit.h"

namespace snug {
namespace {

constexpr std::int64_t kMinReplicas = 2;
constexpr std::int64_t kMaxReplicas = 100;
constexpr std::int64_t kMostAllowed = 1000;  // By the add-on's schema.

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

// EKS counts nodes and cores, and knows nothing of the load that today's replicas carry.
void turn_on_autoscaling(Doc& values, const DnsSetup& setup) {
  const std::int64_t today = std::clamp<std::int64_t>(setup.replicas, kMinReplicas, kMostAllowed);
  const auto least = values.at_path("autoScaling.minReplicas").integer().value_or(today);
  const auto most = values.at_path("autoScaling.maxReplicas").integer().value_or(kMaxReplicas);
  set_path(values, "autoScaling.enabled", true);
  set_path(values, "autoScaling.minReplicas", least);
  set_path(values, "autoScaling.maxReplicas", std::max(least, most));
}

void mend_replicas(DnsFix& fix, const DnsSetup& setup, const AskedRules& asked) {
  if (setup.has_own_scaler()) return;
  Doc& values = fix.configuration_values;
  if (!setup.needs_newer_addon() && mends(fix, asked, rule_id::kDnsAutoscalingOff)) {
    turn_on_autoscaling(values, setup);
  }
  if (setup.scaler != DnsScaler::kEks && mends(fix, asked, rule_id::kDnsSingleReplica)) {
    values.set("replicaCount", kMinReplicas);
  }
}

void mend_resources(DnsFix& fix, const DnsSetup& setup, const AskedRules& asked) {
  Doc& values = fix.configuration_values;
  if (const Resources amounts = new_resources(fix, setup, asked); amounts != Resources{}) {
    values.set("resources", with_amounts(values["resources"], amounts));
  }
  // The add-on's defaults have a CPU request and no limit, so the key can simply go.
  const Path limit = path_of("resources.limits.cpu");
  if (find_at(values, limit) != nullptr && mends(fix, asked, rule_id::kCpuLimitSet)) {
    values = edited(values, {.path = limit, .drops_empty_parent = true});
  }
}

// The bare values stay those that today's version takes.
void offer_upgrade(DnsFix& fix, const DnsSetup& setup) {
  Doc values = fix.configuration_values;
  turn_on_autoscaling(values, setup);
  const Snippet bare = fix.snippets.front();
  fix.snippets = addon_snippets(values, setup.addon, fix.addon_version);
  fix.snippets.front() = bare;
}

void add_cautions(DnsFix& fix, const DnsSetup& setup) {
  if (!setup.addon.values) {
    fix.cautions.emplace_back(
        "These values are for an add-on that has none, and the AWS CLI's command checks that. To "
        "keep yours, give 'snug dns --addon-config' the output of 'aws eks describe-addon'. If "
        "that finds no "
        "add-on, create it with these.");
  }
  if (setup.has_own_scaler()) {
    fix.cautions.emplace_back(
        "autoScaling is left as it is, because another autoscaler already sets the replicas.");
  }
  if (setup.needs_newer_addon()) {
    fix.cautions.emplace_back(
        "This version has no autoScaling, so only the commands that upgrade the add-on turn it "
        "on. 'aws eks describe-addon-versions --addon-name coredns --kubernetes-version VERSION' "
        "lists the versions that the cluster can run.");
  }
  const Doc& caveat = addon_facts()["caveats"][fix.addon_version];
  if (!caveat.is_null()) fix.cautions.push_back(caveat.text());
}

}  // namespace

DnsFix addon_fix(const DnsSetup& setup, const AskedRules& asked) {
  DnsFix fix{.configuration_values = setup.addon.values.value_or(Doc::map())};
  Doc& values = fix.configuration_values;
  for (const char* rule : {rule_id::kDnsAddonUnknownKey, rule_id::kDnsAddonInvalidValue}) {
    if (mends(fix, asked, rule)) values = setup.values.repaired;
  }
  const bool is_spread = setup.addon.values && spreading_of(setup) == Spreading::kRequired;
  if (!is_spread && may_spread(fix, setup, asked) && mends(fix, asked, rule_id::kDnsSpreadSoft)) {
    keep_to_linux(values);
    keep_apart(values, setup);
  }
  mend_replicas(fix, setup, asked);
  if (values.at_path("podDisruptionBudget.enabled").text() == "false" &&
      mends(fix, asked, rule_id::kDnsPdbMissing)) {
    set_path(values, "podDisruptionBudget.enabled", true);
  }
  mend_resources(fix, setup, asked);
  if (const auto upgrade = setup.addon_upgrade()) fix.addon_version = upgrade->text();
  add_cautions(fix, setup);

  // With no version, eksctl and CDK would move to their default one.
  fix.snippets = addon_snippets(values, setup.addon, setup.addon_version());
  if (!fix.addon_version.empty()) offer_upgrade(fix, setup);
  for (Snippet& more : scaler_snippets(setup)) fix.snippets.push_back(std::move(more));
  return fix;
}

}  // namespace snug
