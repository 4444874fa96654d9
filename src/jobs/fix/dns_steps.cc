// What `snug dns` prints, as edits of the Deployment or of the EKS add-on's values.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "check/check.h"
#include "config/rule_ids.h"
#include "dns/fix_parts.h"
#include "dns/setup.h"
#include "fix/choice.h"
#include "fix/pod_plan.h"
#include "kube/hpa_targets.h"
#include "sizing/advise.h"

namespace snug {
namespace {

// The server may be known by the add-on's values alone, and then has no advice.
bool keeps_cpu_limit(const DnsSetup& setup, const Settings& settings) {
  Workload workload = setup.workload != nullptr ? *setup.workload : Workload{.key = setup.key};
  workload.spec = setup.pod();
  const Container* server = workload.spec.find(setup.server.name);
  return server != nullptr &&
         is_cpu_limit_tied(workload, *server, settings.for_container({setup.key, server->name}),
                           setup.on_fargate);
}

const Meta& deployment_of(const DnsSetup& setup) {
  static const Meta kAddon{.kind = "Deployment", .ns = "kube-system", .name = "coredns"};
  if (setup.declared != nullptr) return *setup.declared;
  return setup.workload != nullptr ? setup.workload->controller->meta : kAddon;
}

std::vector<Finding> wanted_findings(const DnsSetup& setup, const FixChoice& choice,
                                     Warnings& warnings) {
  std::vector<Finding> found = judge_dns({setup}, choice.state, choice.policy, warnings).findings;
  std::erase_if(found, [&](const Finding& one) { return !choice.wants(one.rule); });
  return found;
}

AskedRules rules_to_mend(const DnsSetup& setup, const std::vector<Finding>& findings,
                         const FixChoice& choice) {
  AskedRules asked;
  for (const Finding& one : findings) asked.insert(one.rule);
  if (setup.hpa != nullptr && why_out_of_reach(setup.hpa->meta, setup.workload)) {
    asked.erase(rule_id::kDnsSingleReplica);
  }
  const auto ask = [&](const char* rule, const std::string& container) {
    if (choice.may_fix(rule, setup.key, deployment_of(setup), container)) asked.insert(rule);
  };
  if (setup.on_fargate) ask(rule_id::kFargateWaste, "");
  if (setup.server.resources.limits.cpu && !keeps_cpu_limit(setup, choice.policy.sizing)) {
    ask(rule_id::kCpuLimitSet, setup.server.name);
  }
  return asked;
}

class DnsPlanner {
 public:
  DnsPlanner(const DnsSetup& setup, const FixChoice& choice, FixPlan& plan, Warnings& warnings)
      : setup_(setup),
        plan_(plan),
        findings_(wanted_findings(setup, choice, warnings)),
        asked_(rules_to_mend(setup, findings_, choice)),
        change_{.workload = setup.workload, .object = &deployment_of(setup)} {
    if (setup.workload == nullptr) return;
    // The server's resources are planned with its pod's.
    for (const char* rule : {rule_id::kDnsMemoryLow, rule_id::kFargateWaste, rule_id::kCpuLimitSet})
      asked_.erase(rule);
  }

  void plan() {
    if (is_edited_as_addon(setup_, *change_.object)) {
      edit_addon();
    } else if (!setup_.is_locked() &&
               (is_from_file(*change_.object) || setup_.workload->owner.changeable)) {
      edit_deployment();
    }
    change_.rules = fix_.rules;
    for (const Finding& one : findings_) {
      if (has(change_.rules, one.rule)) change_.reasons.push_back(one.message);
      if (has(change_.rules, one.rule) || (one.rule == rule_id::kDnsMemoryLow && resizes_server()))
        continue;
      const auto held = std::ranges::find(fix_.held, one.rule, &DnsHold::rule);
      plan_.held_back.push_back(
          {setup_.key, one.container, one.rule,
           held != fix_.held.end() ? held->reason : one.message + " " + one.fix});
    }
    if (has(change_.rules, rule_id::kCpuLimitSet)) change_.reasons.emplace_back(kWhyNoCpuLimit);
    if (!change_.edits.empty() || !change_.addon_edits.empty()) plan_.changes.push_back(change_);
  }

 private:
  bool resizes_server() const {
    return std::ranges::any_of(plan_.changes, [&](const Change& one) {
      return one.workload == setup_.workload && one.resources &&
             one.resources->container == setup_.server.name &&
             one.resources->after.limits.memory > setup_.memory_limit();
    });
  }

  void edit_deployment() {
    fix_ = deployment_fix(setup_, asked_);
    const auto copy = [&](const std::string& path) {
      const Doc& value = fix_.patch.at_path(path);
      if (!value.is_null()) change_.edits.push_back({path_of(path), value});
      return !value.is_null();
    };
    copy("spec.replicas");
    const bool spreads =
        copy(fmt::format("spec.template.spec.affinity.podAntiAffinity.{}", kRequiredKey));
    // Adding one term leaves the others as they are written.
    const auto& terms = setup_.placement.anti_affinity;
    if (spreads && !terms.empty() &&
        std::ranges::count(terms, kHostname, &PodTerm::topology_key) == 0) {
      Edit& edit = change_.edits.back();
      edit.path.push_back({.key = "topologyKey", .item = std::string(kHostname)});
      edit.value = Doc(edit.value->children().back());
    }
    copy("spec.strategy.rollingUpdate.maxUnavailable");
    raise_minimum();
  }

  void raise_minimum() {
    const Hpa* hpa = setup_.hpa;
    if (hpa == nullptr || hpa->max_replicas < 2 || !asked_.contains(rule_id::kDnsSingleReplica))
      return;
    const auto finding = std::ranges::find(findings_, rule_id::kDnsSingleReplica, &Finding::rule);
    plan_.changes.push_back({.workload = setup_.workload,
                             .object = &hpa->meta,
                             .edits = {{path_of(min_replicas_path(*hpa)), Doc(2)}},
                             .rules = {rule_id::kDnsSingleReplica},
                             .reasons = {finding->message}});
    findings_.erase(finding);
  }

  void edit_addon() {
    const Doc today = setup_.addon.values.value_or(Doc::map());
    fix_ = addon_fix(setup_, asked_);
    for (const Path& path : differences(today, fix_.configuration_values)) {
      if (path.front().key == "resources" && setup_.workload != nullptr) continue;
      const Doc* value = find_at(fix_.configuration_values, path);
      // An item cannot be added by its number, so its list is written whole.
      const bool adds_item = path.back().index && (value == nullptr || !find_at(today, path));
      const Path at(path.begin(), path.end() - (adds_item ? 1 : 0));
      value = find_at(fix_.configuration_values, at);
      change_.addon_edits.push_back({at, value != nullptr ? std::optional(*value) : std::nullopt});
    }
  }

  const DnsSetup& setup_;
  FixPlan& plan_;
  std::vector<Finding> findings_;
  AskedRules asked_;
  DnsFix fix_;
  Change change_;
};

}  // namespace

AskedRules dns_rules_to_mend(const DnsSetup& setup, const FixChoice& choice, Warnings& warnings) {
  return rules_to_mend(setup, wanted_findings(setup, choice, warnings), choice);
}

bool is_edited_as_addon(const DnsSetup& setup, const Meta& deployment) {
  return setup.provider == DnsProvider::kEks && (setup.addon.values || !is_from_file(deployment));
}

void start_from_addon(PodPlan& pod, const DnsSetup& setup) {
  if (!setup.addon.values) return;
  ContainerPlan& own = *std::ranges::find(pod.containers, setup.server.name, &ContainerPlan::name);
  own.written = setup.server.resources;
  own.next = own.today = admitted(own.written, pod.workload.limit_ranges);
}

// The advice has this floor already. It is for a server whose advice is not taken, or has no
// history.
void give_dns_memory(PodPlan& pod, const DnsSetup& setup) {
  ContainerPlan& own = *std::ranges::find(pod.containers, setup.server.name, &ContainerPlan::name);
  DnsSetup after = setup;
  after.server.resources = own.next;
  if (!after.lacks_memory() || pod.is_muted(rule_id::kDnsMemoryLow, &own)) return;
  if (!pod.choice.wants(rule_id::kDnsMemoryLow) && !own.moves(Resource::kMemory)) return;
  const Resources enough = with_enough_memory(after);
  const FixMotive motive{rule_id::kDnsMemoryLow,
                         "Its memory is set by what CoreDNS needs at this cluster's size."};
  own.set_limit(Resource::kMemory, enough.limits.memory, motive);
  own.set_request(Resource::kMemory, enough.requests.memory, motive);
}

void fix_dns(const DnsSetup& setup, const FixChoice& choice, FixPlan& plan, Warnings& warnings) {
  DnsPlanner(setup, choice, plan, warnings).plan();
}

}  // namespace snug
