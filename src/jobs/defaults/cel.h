#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/doc.h"
#include "config/pattern.h"
#include "kube/resources.h"

namespace snug {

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

}  // namespace snug
