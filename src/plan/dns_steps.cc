// What `snug dns` prints, as edits of the Deployment or of the EKS add-on's values.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "dns/fix_parts.h"
#include "dns/fixes.h"
#include "dns/spreading.h"
#include "kube/hpa_targets.h"
#include "plan/steps.h"
#include "policy/rules/dns.h"

namespace snug {
namespace {

constexpr const char* kSpread = "dns-spread-soft";
constexpr const char* kSingle = "dns-single-replica";
constexpr const char* kCpuLimit = "cpu-limit-set";
constexpr const char* kMemory = "dns-memory-low";

class DnsPlanner {
 public:
  DnsPlanner(const DnsSetup& setup, const FixChoice& choice, FixPlan& plan, Warnings& warnings)
      : setup_(setup), choice_(choice), plan_(plan) {
    findings_ = judge_dns({setup}, choice.estate, choice.policy, warnings).findings;
    std::erase_if(findings_, [&](const Finding& one) { return !choice.wants(one.rule); });
    for (const Workload* workload : choice.estate.workloads()) {
      if (is_served_by(setup, *workload)) workload_ = workload;
    }
  }

  void plan() {
    static const Meta kAddon{.kind = "Deployment", .ns = "kube-system", .name = "coredns"};
    change_ = {.workload = workload_,
               .object = workload_ != nullptr ? &workload_->controller->meta : &kAddon};
    const bool has_source = is_from_file(*change_.object);
    const bool is_addon = is_edited_as_addon(setup_, *change_.object);
    if (is_addon || has_source || (!setup_.is_locked() && workload_->owner.changeable)) {
      wait_for_nodes();
      is_addon ? edit_addon() : edit_deployment();
    }
    for (const Finding& one : findings_) {
      if (has(change_.rules, one.rule)) change_.reasons.push_back(one.message);
      if (has(change_.rules, one.rule) || (one.rule == kMemory && resizes_server())) continue;
      plan_.held_back.push_back({setup_.key, one.container, one.rule, one.message + " " + one.fix});
    }
    if (!change_.edits.empty() || !change_.addon_edits.empty()) plan_.changes.push_back(change_);
  }

 private:
  // Whether any of the rules has a finding. Those that do count as fixed.
  bool takes(std::initializer_list<const char*> rules) {
    bool any = false;
    for (const char* rule : rules) {
      if (std::ranges::count(findings_, rule, &Finding::rule) == 0) continue;
      if (!has(change_.rules, rule)) change_.rules.emplace_back(rule);
      any = true;
    }
    return any;
  }

  bool resizes_server() const {
    return std::ranges::any_of(plan_.changes, [&](const Change& one) {
      return one.workload == workload_ && one.resources && has(one.rules, kMemory);
    });
  }

  void wait_for_nodes() {
    const int replicas = std::max(setup_.replicas, 2);
    const auto nodes = eligible_nodes(setup_);
    const auto spread = std::ranges::find(findings_, kSpread, &Finding::rule);
    if (spread == findings_.end()) return;
    if (!nodes) {
      change_.cautions.push_back(
          fmt::format("Required spreading needs a node for each of the {} replicas.", replicas));
    } else if (*nodes < replicas) {
      plan_.held_back.push_back(
          {setup_.key, "", kSpread,
           fmt::format("Required spreading would leave a replica Pending: {} need as many nodes, "
                       "and {} can take one. Add nodes first.",
                       replicas, *nodes)});
      findings_.erase(spread);
    }
  }

  void edit_deployment() {
    const Doc patch = deployment_fix(setup_).patch;
    const auto copy = [&](const std::string& path, std::initializer_list<const char*> rules) {
      const Doc& value = patch.at_path(path);
      if (value.is_null() || !takes(rules)) return false;
      change_.edits.push_back({path_of(path), value});
      return true;
    };
    if (copy("spec.replicas", {kSingle}) && is_from_file(*change_.object)) {
      change_.cautions.emplace_back(
          "If an autoscaler outside these files scales it, leave 'replicas' out: each apply would "
          "cut it back to 2.");
    }
    const bool spreads = copy(
        fmt::format("spec.template.spec.affinity.podAntiAffinity.{}", kRequiredKey), {kSpread});
    // Adding one term leaves the others as they are written.
    const auto& terms = setup_.placement.anti_affinity;
    if (spreads && !terms.empty() &&
        std::ranges::count(terms, kHostname, &PodTerm::topology_key) == 0) {
      Edit& edit = change_.edits.back();
      edit.path.push_back({.key = "topologyKey", .item = std::string(kHostname)});
      edit.value = Doc(edit.value->children().back());
    }
    const std::string unavailable = "spec.strategy.rollingUpdate.maxUnavailable";
    if (spreads) copy(unavailable, {kSpread});
    if (!spreads && tightest_exclusion(setup_)) copy(unavailable, {"dns-rollout-stuck"});
    raise_minimum();
  }

  void raise_minimum() {
    const Hpa* hpa = setup_.hpa;
    const auto finding = std::ranges::find(findings_, kSingle, &Finding::rule);
    if (hpa == nullptr || hpa->max_replicas < 2 || finding == findings_.end() ||
        why_out_of_reach(hpa->meta, workload_)) {
      return;
    }
    plan_.changes.push_back({.workload = workload_,
                             .object = &hpa->meta,
                             .edits = {{path_of(min_replicas_path(*hpa)), Doc(2)}},
                             .rules = {kSingle},
                             .reasons = {finding->message}});
    findings_.erase(finding);
  }

  // Whether a difference under this key of the values is asked for.
  bool takes_key(const std::string& key, bool mends) {
    const bool is_mended = mends && takes_mending();
    if (key == "affinity") return takes({kSpread}) || is_mended;
    if (key == "podDisruptionBudget") return takes({"dns-pdb-missing"}) || is_mended;
    if (key == "replicaCount") return takes({kSingle}) || is_mended;
    if (key == "autoScaling") {
      return (!setup_.needs_newer_addon() && takes({"dns-autoscaling-off"})) || is_mended;
    }
    if (key != "resources") return is_mended;
    const bool fills = setup_.on_fargate && choice_.wants("fargate-waste") &&
                       !choice_.is_muted("fargate-waste", setup_.key, *change_.object);
    if (fills && !has(change_.rules, "fargate-waste")) change_.rules.emplace_back("fargate-waste");
    return takes({kMemory}) || fills || is_mended;
  }

  bool takes_mending() { return takes({"dns-addon-unknown-key", "dns-addon-invalid-value"}); }

  void edit_addon() {
    const Doc today = setup_.addon.values.value_or(Doc::map());
    const DnsFix fix = addon_fix(setup_);
    const Doc& repaired = setup_.values.repaired;
    for (const Path& path : differences(today, fix.configuration_values)) {
      const std::string& key = path.front().key;
      // The server's resources are planned with its pod's.
      if (key == "resources" && workload_ != nullptr) continue;
      if (!takes_key(key, !same_value(today[key], repaired[key]))) continue;
      const Doc* value = find_at(fix.configuration_values, path);
      // An item cannot be added by its number, so its list is written whole.
      const bool adds_item = path.back().index && (value == nullptr || !find_at(today, path));
      const Path at(path.begin(), path.end() - (adds_item ? 1 : 0));
      value = find_at(fix.configuration_values, at);
      change_.addon_edits.push_back({at, value != nullptr ? std::optional(*value) : std::nullopt});
    }
    if (!setup_.addon.values) change_.cautions.push_back(fix.cautions.front());
    if (workload_ == nullptr) remove_cpu_limit(today);
  }

  // The add-on's defaults have a CPU request and no limit, so the key can simply go.
  void remove_cpu_limit(const Doc& values) {
    const Path limit = path_of("resources.limits.cpu");
    const std::string& server = setup_.server.name;
    if (find_at(values, limit) == nullptr || setup_.on_fargate || !choice_.wants(kCpuLimit) ||
        choice_.is_muted(kCpuLimit, setup_.key, *change_.object, server) ||
        choice_.policy.sizing.for_container({setup_.key, server}).cpu_limit !=
            CpuLimitRule::kNone) {
      return;
    }
    change_.addon_edits.push_back({.path = limit, .drops_empty_parent = true});
    change_.rules.emplace_back(kCpuLimit);
    change_.reasons.emplace_back(kWhyNoCpuLimit);
  }

  const DnsSetup& setup_;
  const FixChoice& choice_;
  FixPlan& plan_;
  const Workload* workload_ = nullptr;  // Null for an add-on that is known by its values alone.
  std::vector<Finding> findings_;
  Change change_;
};

}  // namespace

bool is_served_by(const DnsSetup& setup, const Workload& workload) {
  return workload.key == setup.key && workload.controller != nullptr &&
         (setup.addon.values || workload.controller->meta.origin == setup.origin);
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

// The cluster's size gives CoreDNS a floor that quiet days do not show.
void give_dns_memory(PodPlan& pod, const DnsSetup& setup) {
  ContainerPlan& own = *std::ranges::find(pod.containers, setup.server.name, &ContainerPlan::name);
  DnsSetup after = setup;
  after.server.resources = own.next;
  if (!after.lacks_memory() || pod.is_muted(kMemory, &own)) return;
  const FixMotive motive{kMemory,
                         "Its memory is set by what CoreDNS needs at this cluster's size."};
  if (own.today.limits.memory > 0 && !setup.lacks_memory()) {
    own.set_limit(Resource::kMemory, own.today.limits.memory, motive);
  } else if (pod.choice.wants(kMemory) || own.moves(Resource::kMemory)) {
    const Resources enough = with_enough_memory(after);
    own.set_limit(Resource::kMemory, enough.limits.memory, motive);
    if (!own.is_measured(Resource::kMemory)) {
      own.set_request(Resource::kMemory, enough.requests.memory, motive);
    }
  }
}

void fix_dns(const DnsSetup& setup, const FixChoice& choice, FixPlan& plan, Warnings& warnings) {
  DnsPlanner(setup, choice, plan, warnings).plan();
}

}  // namespace snug
