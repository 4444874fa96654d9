#include "defaults/starter_policy.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/some_of.h"
#include "base/text.h"
#include "base/yaml_comment.h"

namespace snug {
namespace {

using Rows = std::vector<const Advice*>;

constexpr const char* kOpening =
    R"(# snug's policy. Figures in commented-out lines are examples, not measurements.
version: 1

sizing:
  strategy: balanced
  # floors: {cpu: 10m, memory: 32Mi}
  # overrides:
  #   payments/*: {strategy: safe}

# What a container gets where it sets nothing. 'snug recommend' offers these where history is
# missing, and 'snug defaults' turns them into admission objects.
defaults:
)";

constexpr const char* kMoreExamples = R"(    # Every container of a namespace, by a LimitRange:
    # my-namespace/*:
    #   requests: {cpu: 50m, memory: 64Mi}
    # Starting requests that follow the cluster's node count:
    # my-namespace/my-controller/*:
    #   tiers:
    #     - {maxNodes: 10, requests: {cpu: 100m, memory: 128Mi}}
    #     - {requests: {cpu: 500m, memory: 512Mi}}
)";

bool is_bare(const Advice& row) {
  return row.current_known && (!row.current.requests.cpu || !row.current.requests.memory);
}

// Files can define a workload twice, and its containers must not pass for their own sidecars.
Rows each_once(const std::vector<Advice>& all) {
  Rows rows;
  std::set<ContainerKey> seen;
  for (const Advice& row : all) {
    if (seen.insert(row.key).second) rows.push_back(&row);
  }
  return rows;
}

// Bare containers of one name, which is a sidecar's in some workload, and is in two or more.
std::map<std::string, Rows> recurring_sidecars(const Rows& rows) {
  std::map<std::string, Rows> by_name;
  std::map<WorkloadKey, int> apps_seen;
  std::map<std::string, int> times_beside;
  for (const Advice* row : rows) {
    if (row->role == Role::kInit) continue;
    const bool is_main =
        row->role == Role::kApp && !row->injected && apps_seen[row->key.workload]++ == 0;
    const std::string& name = row->key.container;
    if (!is_bare(*row) || name.empty() ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != name.npos) {
      continue;
    }
    by_name[name].push_back(row);
    if (!is_main) ++times_beside[name];
  }
  std::erase_if(by_name, [&](const auto& entry) {
    return entry.second.size() < 2 || times_beside[entry.first] == 0;
  });
  return by_name;
}

std::string found_in(const Rows& rows) {
  std::set<std::string> names;
  for (const Advice* row : rows) names.insert(excerpt(row->key.text()));
  return fmt::format("Found {} with a request missing: {}.",
                     count_of(std::ssize(rows), "container"), some_of(names));
}

// The limit is `limit_factor` times the highest advice.
std::string entry(const std::string& key, const Rows& rows, std::size_t indent,
                  const char* example_limit, int limit_factor) {
  const std::string margin(indent, ' ');
  Resources most;
  std::size_t measured = 0;
  bool all_limited = true;
  for (const Advice* row : rows) {
    if (row->basis != Basis::kHistory || !row->suggested->requests.cpu ||
        !row->suggested->requests.memory) {
      continue;
    }
    all_limited = all_limited && row->suggested->limits.memory;
    ++measured;
    for (const ValueName value : kValueNames) {
      most[value] = std::max(most[value], (*row->suggested)[value]);
    }
  }
  std::string text = rows.empty() ? "" : yaml_comment(found_in(rows), indent);
  if (measured == 0) {
    return text + fmt::format(
                      "{0}# An example, since nothing was measured:\n"
                      "{0}# {1}:\n"
                      "{0}#   requests: {{cpu: 10m, memory: 32Mi}}\n"
                      "{0}#   limits: {{memory: {2}}}\n",
                      margin, key, example_limit);
  }
  text += fmt::format(
      "{0}# The highest advice for the {1} with enough history:\n"
      "{0}{2}:\n"
      "{0}  requests: {{cpu: {3}, memory: {4}}}\n",
      margin, measured, key, cpu_quantity(*most.requests.cpu),
      memory_quantity(*most.requests.memory));
  if (measured < rows.size() || !all_limited) {
    return text + margin + "  # No limit, since some have no week of measured peaks.\n";
  }
  return text + fmt::format("{}  limits: {{memory: {}}}{}\n", margin,
                            memory_quantity(*most.limits.memory * limit_factor),
                            limit_factor == 1
                                ? ""
                                : fmt::format("  # {} times that advice.", limit_factor));
}

}  // namespace

std::string starter_policy(const std::vector<Advice>& advice) {
  const Rows rows = each_once(advice);
  Rows bare_inits;
  for (const Advice* row : rows) {
    if (row->role == Role::kInit && is_bare(*row)) bare_inits.push_back(row);
  }
  std::string text =
      fmt::format("# yaml-language-server: $schema={}\n{}", kStarterSchema, kOpening);
  text += "  # One generous limit for all init containers.\n";
  text += entry("initContainers", bare_inits, 2, "1Gi", 4);
  text +=
      "\n  # By NAMESPACE/WORKLOAD/CONTAINER, or NAME/CONTAINER for a namespace or a workload.\n";
  text += "  containers:\n";
  std::map<std::string, Rows> sidecars = recurring_sidecars(rows);
  if (sidecars.empty()) sidecars.try_emplace("log");
  for (const auto& [name, found] : sidecars) {
    text += entry("\"*/" + name + "\"", found, 4, "128Mi", 1) + "\n";
  }
  return text + kMoreExamples;
}

}  // namespace snug
