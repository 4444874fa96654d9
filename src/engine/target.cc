#include "engine/target.h"

#include <fmt/format.h>

#include <map>
#include <span>

#include "base/error.h"
#include "base/text.h"

namespace snug {
namespace {

using Parts = std::span<const std::string_view>;

constexpr std::size_t kMostListed = 8;

// kubectl's spellings of a kind give it in lower case; any other word gives nothing.
std::string kind_spelled(std::string_view word) {
  static const std::map<std::string, std::string> kShort = {
      {"deploy", "deployment"}, {"sts", "statefulset"}, {"ds", "daemonset"}, {"rs", "replicaset"},
      {"cj", "cronjob"},        {"job", "job"},         {"po", "pod"}};
  const std::string typed = lower(word.substr(0, word.find('.')));
  for (const auto& [alias, kind] : kShort) {
    if (is_one_of(typed, {alias, kind, kind + "s"})) return kind;
  }
  return "";
}

bool names_kind(std::string_view word, const WorkloadKey& key) {
  // A usage file has no kinds, so any will do.
  if (key.kind.empty()) return !kind_spelled(word).empty();
  return is_one_of(lower(key.kind), {lower(word), kind_spelled(word)});
}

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

// Near is a likely typo of a part, or a name that holds one or begins it, as in a pod's name.
Error unknown(const ClusterState& state, const std::string& name, Parts parts) {
  std::vector<std::string> all;
  std::vector<std::string> near;
  for (const Workload* workload : state.workloads()) {
    const WorkloadKey& key = workload->key;
    all.push_back(key.text());
    const auto is_near = [&](std::string_view part) {
      return !part.empty() && (part != key.ns || parts.size() == 1) &&
             (closest(part, {key.name}) || contains(key.name, part) ||
              part.starts_with(key.name + "-"));
    };
    if (near.size() < kMostListed && std::ranges::any_of(parts, is_near))
      near.push_back(key.text());
  }
  const std::vector<std::string>& namespaces = state.scope().namespaces;
  return {fmt::format("there is no workload '{}'{}", excerpt(name),
                      namespaces.empty() ? "" : " in '" + excerpt(join(namespaces, "', '")) + "'"),
          near.empty() ? choose_from(name, all)
                       : "The nearest names are " + printable(join(near, ", "))};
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
  throw unknown(state, name, parts);
}

}  // namespace snug
