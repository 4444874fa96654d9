#include "engine/target.h"

#include <fmt/format.h>

#include <span>

#include "base/error.h"
#include "base/text.h"
#include "cluster/workload_names.h"

namespace snug {
namespace {

using Parts = std::span<const std::string_view>;

constexpr std::size_t kMostListed = 8;

// Whether `parts` are the workload's name and at most one more. `prefixes` says which come
// first: 'n' for the namespace and 'k' for the kind.
bool spells(Parts parts, std::string_view prefixes, const WorkloadKey& key) {
  const std::size_t at = prefixes.size();
  if (parts.size() <= at || parts.size() > at + 2 || parts[at] != key.name) return false;
  for (std::size_t i = 0; i < at; ++i) {
    if (prefixes[i] == 'n' ? parts[i] != key.ns : !names_kind(parts[i], key)) return false;
  }
  return true;
}

Target with_container(const Workload& workload, Parts rest) {
  if (rest.empty()) return {&workload};
  std::vector<std::string> names;
  for (const WorkloadContainer& own : workload.containers) names.push_back(own.container.name);
  if (has(names, rest[0])) return {&workload, std::string(rest[0])};
  throw Error(
      fmt::format("{} has no container '{}'", excerpt(workload.key.text()), excerpt(rest[0])),
      choose_from(rest[0], names));
}

Error ambiguous(const std::string& name, const std::vector<const Workload*>& fitting) {
  std::vector<std::string> names;
  for (const Workload* workload : fitting) {
    const WorkloadKey& key = workload->key;
    if (names.size() == kMostListed) break;
    names.push_back(key.ns + "/" + (key.kind.empty() ? "" : lower(key.kind) + "/") + key.name);
  }
  return {fmt::format("'{}' fits {}", excerpt(name), count_of(std::ssize(fitting), "workload")),
          "Name one, such as " + printable(join(names, " or "))};
}

Error unknown(const ClusterState& state, const std::string& name) {
  std::vector<WorkloadKey> keys;
  for (const Workload* workload : state.workloads()) keys.push_back(workload->key);
  const std::vector<std::string>& namespaces = state.scope().namespaces;
  return {fmt::format("there is no workload '{}'{}", excerpt(name),
                      namespaces.empty() ? "" : " in '" + excerpt(join(namespaces, "', '")) + "'"),
          nearest_workloads(name, keys)};
}

}  // namespace

std::string namespace_in(const std::string& name) {
  const auto parts = split(name, '/');
  return parts.size() > 1 && kind_spelled(parts[0]).empty() ? std::string(parts[0]) : "";
}

Target find_target(const ClusterState& state, const std::string& name) {
  const auto parts = split(name, '/');
  // The fullest reading first, so that "a/b" is a namespace's workload before it is a container.
  for (const std::string_view prefixes : {"nk", "kn", "n", "k", ""}) {
    std::vector<const Workload*> fitting;
    for (const Workload* workload : state.workloads()) {
      if (spells(parts, prefixes, workload->key)) fitting.push_back(workload);
    }
    if (fitting.size() > 1) throw ambiguous(name, fitting);
    if (!fitting.empty()) {
      return with_container(*fitting[0], Parts(parts).subspan(prefixes.size() + 1));
    }
  }
  throw unknown(state, name);
}

}  // namespace snug
