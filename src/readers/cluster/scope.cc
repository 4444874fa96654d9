#include "cluster/scope.h"

#include <fmt/format.h>

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "cluster/workload_names.h"

namespace snug {

bool Scope::has_namespace(const std::string& ns) const {
  return namespaces.empty() || has(namespaces, ns);
}

bool Scope::selects(const Workload& workload) const {
  if (!has_namespace(workload.key.ns) || !is_among(workloads, workload.key)) return false;
  if (!pool.empty() && !has(workload.pools, pool)) return false;
  if (!has_labels()) return true;
  // Judged as one set, so that "app!=web" is not satisfied by whichever object lacks the label.
  const auto matches_with = [&](const Labels& pod_labels) {
    Labels all = workload.meta->labels;
    for (const auto& label : pod_labels.entries) all.entries.push_back(label);
    return labels.matches(all);
  };
  if (workload.pods.empty()) return matches_with(workload.pod_template->labels);
  return std::ranges::any_of(workload.pods,
                             [&](const Pod* pod) { return matches_with(pod->meta.labels); });
}

void require_known_pool(const Scope& scope, const Inventory& inventory) {
  if (scope.pool.empty()) return;
  std::set<std::string> pools;
  for (const Node& node : inventory.nodes) pools.insert(node.pool());
  if (pools.contains(scope.pool)) return;
  if (pools.empty()) {
    throw Error("--pool needs the cluster's nodes, and none were read",
                "Use a login that may list nodes, or leave out --pool");
  }
  throw Error(fmt::format("no node is in the pool '{}'", excerpt(scope.pool)),
              choose_from(scope.pool, {pools.begin(), pools.end()}));
}

}  // namespace snug
