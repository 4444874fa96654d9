#include "dns/fix_parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "config/rule_ids.h"
#include "dns/setup.h"
#include "fargate/billing.h"
#include "kube/admission.h"
#include "kube/quotas.h"

namespace snug {
namespace {

// With too few nodes a rolling update stalls, and the old pods go on serving. That is a fair risk
// for a cluster of unknown size only while the replicas are few.
constexpr int kMostReplicasUnseen = 3;

Doc requirement_document(const Requirement& requirement) {
  constexpr const char* kOperators[] = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  Doc made = Doc::map(
      {{"key", requirement.key}, {"operator", kOperators[static_cast<int>(requirement.op)]}});
  if (!requirement.values.empty()) made.set("values", Doc::list_of(requirement.values));
  return made;
}

Doc selector_document(const Selector& selector) {
  Doc expressions = Doc::list();
  for (const Requirement& one : selector.requirements) expressions.push(requirement_document(one));
  return Doc::map({{"matchExpressions", expressions}});
}

std::optional<std::string> why_refused(const DnsSetup& today, const DnsSetup& after) {
  if (today.workload == nullptr) return std::nullopt;
  QuotaLedger ledger(today.state->all_workloads());
  for (const Resource which : kResources) {
    if (const auto refusal = new_refusal(today.pod(), after.pod(), *today.workload, which)) {
      return "With the new numbers its pods would be refused. " + refusal->message;
    }
    if (const auto excess = ledger.take_raise(*today.workload, today.pod(), after.pod(), which)) {
      return excess->sentence();
    }
  }
  return std::nullopt;
}

}  // namespace

Doc expression(std::string_view key, const std::vector<std::string>& values) {
  return requirement_document({.key = std::string(key), .values = values});
}

Doc pod_term_document(const PodTerm& term) {
  Doc made = Doc::map();
  if (term.selector) made.set("labelSelector", selector_document(*term.selector));
  made.set("topologyKey", term.topology_key);
  if (term.namespace_selector) {
    made.set("namespaceSelector", selector_document(*term.namespace_selector));
  }
  const auto set_any = [&](std::string_view key, const std::vector<std::string>& names) {
    if (!names.empty()) made.set(key, Doc::list_of(names));
  };
  set_any("namespaces", term.namespaces);
  set_any("matchLabelKeys", term.same_keys);
  set_any("mismatchLabelKeys", term.different_keys);
  return made;
}

PodTerm one_per_node(const DnsSetup& setup) {
  Selector selector;
  const bool has_usual_label = setup.pod_labels.find("k8s-app") != nullptr;
  for (const auto& [key, value] : setup.pod_labels.entries) {
    if (key == "k8s-app" || !has_usual_label) {
      selector.requirements.push_back({.key = key, .values = {value}});
    }
  }
  return {.selector = selector, .topology_key = std::string(kHostname)};
}

bool mends(DnsFix& fix, const AskedRules& asked, const char* rule) {
  if (!asked.contains(rule)) return false;
  if (!has(fix.rules, rule)) fix.rules.emplace_back(rule);
  return true;
}

void hold(DnsFix& fix, const char* rule, std::string reason) {
  fix.held.push_back({rule, std::move(reason)});
}

bool may_spread(DnsFix& fix, const DnsSetup& setup, const AskedRules& asked) {
  if (!asked.contains(rule_id::kDnsSpreadSoft) || setup.on_fargate) return false;
  const int replicas = std::max(setup.replicas, 2);
  const auto nodes = eligible_nodes(setup);
  if (replicas <= nodes.value_or(kMostReplicasUnseen)) return true;
  hold(fix, rule_id::kDnsSpreadSoft,
       nodes ? fmt::format("Required spreading would leave a replica Pending: {} need as many "
                           "nodes, and {} can take one. Add nodes first.",
                           replicas, *nodes)
             : fmt::format("Required spreading needs a node for each of the {} replicas, and no "
                           "nodes were read. Add the cluster with --context.",
                           replicas));
  return false;
}

Resources with_enough_memory(const DnsSetup& setup) {
  Resources after = setup.server.resources;
  const auto memory = setup.memory();
  if (!memory || !setup.lacks_memory()) return after;
  // Fargate gives a pod only what it requests.
  const Bytes request = setup.on_fargate ? memory->ample_limit() : memory->request();
  after.requests.memory = std::max<Amount>(after.requests.memory, request);
  after.limits.memory =
      std::max<Amount>({after.limits.memory, after.requests.memory, memory->ample_limit()});
  return after;
}

Resources new_resources(DnsFix& fix, const DnsSetup& setup, const AskedRules& asked) {
  DnsSetup after = setup;
  Resources& next = after.server.resources;
  const auto try_for = [&](const char* rule, const Resources& wanted) {
    const Resources before = std::exchange(next, wanted);
    if (auto reason = why_refused(setup, after)) {
      next = before;
      hold(fix, rule, std::move(*reason));
    } else {
      mends(fix, asked, rule);
    }
  };
  if (asked.contains(rule_id::kDnsMemoryLow))
    try_for(rule_id::kDnsMemoryLow, with_enough_memory(setup));
  if (setup.on_fargate && asked.contains(rule_id::kFargateWaste) && !after.lacks_memory()) {
    const auto fill = fill_offer(bare_bill(setup.key, after.pod(), setup.workload));
    const Container* server = fill ? fill->spec.find(setup.server.name) : nullptr;
    if (server != nullptr && !fill->is_withheld() && server->resources != next) {
      try_for(rule_id::kFargateWaste, server->resources);
    }
  }
  Resources changed;
  for (const ValueName value : kValueNames) {
    if (next[value] != setup.server.resources[value]) changed[value] = next[value];
  }
  return changed;
}

Doc with_amounts(Doc block, const Resources& amounts) {
  for (const ValueName value : kValueNames) {
    const Amount& amount = amounts[value];
    if (amount) set_path(block, text_of(path_of(value)), quantity_of(value.resource, *amount));
  }
  return block;
}

}  // namespace snug
