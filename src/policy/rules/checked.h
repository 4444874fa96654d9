#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>

#include "model/coverage.h"
#include "policy/rules/rule.h"

// The workloads as the rules see them, and what several rules need.
namespace snug {

// `advice` is what `advise` gives for this estate.
std::vector<CheckedWorkload> checked_workloads(const Estate& estate, const PlatformChoice& platform,
                                               std::span<const Advice> advice);

// An empty `origin` becomes the object's own.
Finding finding_on(const Workload& workload, const std::string& container, const Origin& origin,
                   std::string message, std::string fix = "");
// `line` is in the object's file.
Finding finding_on(const Meta& object, int line, std::string message, std::string fix = "");

// Makes a rule's function from one that looks at a single container.
struct ContainerInput {
  const Policy& policy;
  const CheckedWorkload& pod;
  const CheckedContainer& own;
};
decltype(Rule::find) for_each_container(std::function<void(const ContainerInput&, Reporter&)> find);

// At the value's line, or at the container's if `value` is not given or not written.
Finding finding_on(const ContainerInput& at, std::optional<ValueName> value, std::string message,
                   std::string fix = "");

// For an object that is no workload: with -l or --pool, only if it bears on a chosen workload.
template <typename Object>
std::vector<const Object*> in_scope(const Estate& estate, const std::vector<Object>& objects,
                                    std::vector<const Object*> Workload::*attached) {
  const Scope& scope = estate.scope();
  std::vector<const Object*> chosen;
  if (!scope.splits_namespaces()) {
    for (const Object& object : objects) {
      if (scope.has_namespace(object.meta.ns)) chosen.push_back(&object);
    }
    return chosen;
  }
  for (const Workload* workload : estate.workloads()) {
    chosen.insert(chosen.end(), (workload->*attached).begin(), (workload->*attached).end());
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

}  // namespace snug
