#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "defaults/defaults.h"
#include "kube/admission.h"

namespace snug {
namespace {

constexpr const char* kKind = "MutatingAdmissionPolicy";

// One way for an entry to match. A pattern of two parts has two, of different rank.
struct Reading {
  Pattern pattern;  // Of three parts.
  const Default* entry = nullptr;
  bool only_init = false;

  // As Defaults::entries_for orders them. A glob matches itself.
  std::array<int, 3> rank() const {
    const auto& parts = pattern.parts;
    Pattern::Rank own = *pattern.rank_for({{parts[0], parts[1]}, parts[2]});
    own[0] = only_init ? 1 : own[0] * 2;
    return own;
  }
  bool covers_namespace() const { return rank()[0] == 0 && rank()[1] == 0; }
  bool reaches(const std::string& ns) const {
    return Pattern{{pattern.parts[0], "*", "*"}}.rank_for({{.ns = ns}, ""}).has_value();
  }
};

// The strongest first.
std::vector<Reading> readings_of(const Defaults& defaults) {
  std::vector<Reading> readings;
  for (const auto& [pattern, entry] : defaults.containers) {
    const auto& parts = pattern.parts;
    if (parts.size() == 3) {
      readings.push_back({pattern, &entry});
      continue;
    }
    readings.push_back({{{"*", parts[0], parts[1]}}, &entry});
    if (parts[0] != "*") readings.push_back({{{parts[0], "*", parts[1]}}, &entry});
  }
  if (defaults.init_containers) {
    readings.push_back({{{"*", "*", "*"}}, &*defaults.init_containers, true});
  }
  std::erase_if(readings, [](const Reading& reading) { return reading.covers_namespace(); });
  std::ranges::stable_sort(readings, {}, &Reading::rank);
  std::ranges::reverse(readings);
  return readings;
}

// A ratio or a bound on the whole pod depends on values that only the pod will show.
bool may_refuse(const LimitRange* range, const Resources& values) {
  return std::ranges::any_of(kValueNames, [&](ValueName value) {
    const Amount& amount = values[value];
    const Allowed own = allowed_by({&range, 1}, value.resource, false);
    const Allowed pod = allowed_by({&range, 1}, value.resource, true);
    return amount && (own.max_ratio || pod.max_ratio || pod.min || pod.max ||
                      (own.min && amount < own.min->value) || (own.max && amount > own.max->value));
  });
}

CelRule rule_for(AdmissionPlan& plan, const AdmissionInput& input, const Reading& reading,
                 const std::string& ns) {
  CelRule rule{reading.pattern, reading.only_init, input.choose({reading.entry}).resources};
  for (const LimitRange& range : input.inventory.limit_ranges) {
    const std::string& place = range.meta.ns;
    if ((!ns.empty() && place != ns) || !reading.reaches(place) ||
        !may_refuse(&range, rule.values)) {
      continue;
    }
    rule.except_in.push_back(place);
    const Withheld withheld{kKind, place, "", "",
                            fmt::format("LimitRange {} may refuse the values of {}:{}",
                                        range.meta.name, input.defaults.file, reading.entry->line)};
    const auto is_same = [&](const Withheld& other) { return other.text() == withheld.text(); };
    if (std::ranges::none_of(plan.withheld, is_same)) plan.withheld.push_back(withheld);
  }
  return rule;
}

// The existing containers that the rules would hurt.
std::set<std::string> spare(AdmissionPlan& plan, const AdmissionInput& input,
                            const std::vector<CelRule>& rules, const std::string& ns) {
  std::set<std::string> spared;
  for (const ExistingContainer& one : input.existing) {
    const ContainerKey& key = one.advice.key;
    if ((!ns.empty() && key.workload.ns != ns) || one.workload->spec.pod_level != Resources{})
      continue;
    for (const ValueName value : kValueNames) {
      const auto rule = std::ranges::find_if(rules, [&](const CelRule& candidate) {
        return candidate.values[value] && candidate.pattern.rank_for(key) &&
               (!candidate.only_init || one.advice.role == Role::kInit) &&
               !has(candidate.except_in, key.workload.ns);
      });
      if (rule == rules.end()) continue;
      if (const auto reason = one.harm_from(value, rule->values[value])) {
        spared.insert(key.text());
        plan.withheld.push_back(
            {kKind, key.workload.ns, key.workload.name, key.container, *reason});
      }
    }
  }
  return spared;
}

Doc pod_creation() {
  return Doc::map({{"resourceRules", Doc::list({Doc::map({{"apiGroups", Doc::list({""})},
                                                          {"apiVersions", Doc::list({"v1"})},
                                                          {"operations", Doc::list({"CREATE"})},
                                                          {"resources", Doc::list({"pods"})}})})}});
}

}  // namespace

bool needs_mutating_policy(const Defaults& defaults) { return !readings_of(defaults).empty(); }

void add_mutating_policy(AdmissionPlan& plan, const AdmissionInput& input, const std::string& ns,
                         const std::string& version) {
  std::vector<CelRule> rules;
  for (const Reading& reading : readings_of(input.defaults)) {
    if (ns.empty() || reading.reaches(ns)) rules.push_back(rule_for(plan, input, reading, ns));
  }
  if (rules.empty()) return;

  const std::string name = std::string(kDefaultsName) + (ns.empty() ? "" : "-" + ns);
  const auto add = [&](const std::string& kind, Doc spec) {
    plan.objects.push(Doc::map({{"apiVersion", "admissionregistration.k8s.io/" + version},
                                {"kind", kind},
                                {"metadata", defaults_metadata(name)},
                                {"spec", std::move(spec)}}));
  };
  // A pod without its defaults is better than no pod.
  Doc spec = Doc::map({{"failurePolicy", "Ignore"},
                       {"reinvocationPolicy", "IfNeeded"},
                       {"matchConstraints", pod_creation()}});
  add_expressions(spec, rules, spare(plan, input, rules, ns));
  add(kKind, std::move(spec));

  Doc binding = Doc::map({{"policyName", name}});
  if (!ns.empty()) {
    const Doc labels = Doc::map({{"kubernetes.io/metadata.name", ns}});
    binding.set("matchResources",
                Doc::map({{"namespaceSelector", Doc::map({{"matchLabels", labels}})}}));
  }
  add("MutatingAdmissionPolicyBinding", std::move(binding));
}

}  // namespace snug
