#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/doc.h"
#include "base/warnings.h"
#include "cluster/cluster_state.h"
#include "config/defaults.h"
#include "config/pattern.h"
#include "kube/resources.h"
#include "sizing/advice.h"

namespace snug {

// Objects have this name, or start with it, so that a later run replaces them.
constexpr std::string_view kDefaultsName = "snug-defaults";

// A default that would do harm, and so is left out.
struct Withheld {
  std::string object;  // The kind that would have given it.
  std::string ns;
  std::string workload;  // Both are empty where the cause lies with the namespace.
  std::string container;
  std::string reason;

  std::string text() const;
};

struct AdmissionPlan {
  Doc objects = Doc::list();
  std::vector<Withheld> withheld;
  std::optional<int> nodes;
};

// Entries that cover a whole namespace become its LimitRange, and the rest a mutating policy of
// `policy_version`, such as "v1beta1". An empty version leaves that policy out. Throws Error.
AdmissionPlan plan_admission(const ClusterState& state, const Defaults& defaults,
                             const std::string& policy_version, Warnings& warnings);

// Whether any entry picks containers more closely than a LimitRange can.
bool needs_mutating_policy(const Defaults& defaults);

// The rest is what that plan is made with.

// A container that exists today.
struct ExistingContainer {
  const Workload* workload = nullptr;
  const Container* container = nullptr;
  Advice advice;
  // As its template and its pods reach admission: without what a LimitRange filled in.
  std::vector<Resources> written;

  // Why this default would hurt it. Nothing if it sets its own.
  std::optional<std::string> harm_from(ValueName value, const Amount& amount) const;
};

// What both kinds of object are made from.
struct AdmissionInput {
  const Defaults& defaults;
  std::optional<int> nodes;
  const Inventory& inventory;
  std::vector<ExistingContainer> existing;

  // Throws an Error if the size tier is unknown.
  ChosenDefault choose(const std::vector<const Default*>& entries) const;
};

Doc defaults_metadata(std::string_view name);

struct CelRule {
  Pattern pattern;  // Of three parts.
  bool only_init = false;
  Resources values;
  std::vector<std::string> except_in;  // Namespaces.
};

// Sets `matchConditions`, `variables` and `mutations` in a MutatingAdmissionPolicy's spec. `rules`
// come the strongest first. `spared` containers, as NAMESPACE/WORKLOAD/CONTAINER, are left alone.
void add_expressions(Doc& spec, const std::vector<CelRule>& rules,
                     const std::set<std::string>& spared);

// Adds the LimitRange of the entries that cover every container of `ns`, or why it is withheld.
void add_limit_range(AdmissionPlan& plan, const AdmissionInput& input, const std::string& ns,
                     Warnings& warnings);

// Adds a MutatingAdmissionPolicy and its binding for `ns`, or for all namespaces if that is empty.
void add_mutating_policy(AdmissionPlan& plan, const AdmissionInput& input, const std::string& ns,
                         const std::string& version);

}  // namespace snug
