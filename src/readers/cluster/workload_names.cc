#include "cluster/workload_names.h"

#include <map>

#include "base/text.h"
#include "kube/workload_kinds.h"

namespace snug {

std::string kind_spelled(std::string_view word) {
  static const std::map<std::string, std::string> kShort = {
      {"deploy", "deployment"}, {"sts", "statefulset"}, {"ds", "daemonset"}, {"rs", "replicaset"},
      {"cj", "cronjob"},        {"job", "job"},         {"po", "pod"},       {"ro", "rollout"},
      {"hr", "helmrelease"}};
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

bool is_name_of(std::string_view name, const WorkloadKey& key) {
  const auto parts = split(name, '/');
  if (parts.empty() || parts.size() > 3) return false;
  // The blocks of a release's values that are tied to no workload go under a name of their own.
  const bool is_rest_of_values =
      stands_for_inline_values(key.kind) && key.name == std::string(parts.back()) + "-values";
  if (parts.back() != key.name && !is_rest_of_values) return false;
  if (parts.size() == 3) return parts[0] == key.ns && names_kind(parts[1], key);
  return parts.size() == 1 || parts[0] == key.ns || names_kind(parts[0], key);
}

bool is_among(std::span<const std::string> names, const WorkloadKey& key) {
  return names.empty() ||
         std::ranges::any_of(names, [&](const std::string& name) { return is_name_of(name, key); });
}

// Near is a likely typo of a part, or a name that holds one or begins it, as in a pod's name.
std::string nearest_workloads(const std::string& name, std::span<const WorkloadKey> keys) {
  constexpr std::size_t kMostNear = 8;
  const auto parts = split(name, '/');
  std::vector<std::string> all;
  std::vector<std::string> near;
  for (const WorkloadKey& key : keys) {
    if (!all.empty() && all.back() == key.text()) continue;
    all.push_back(key.text());
    const auto is_near = [&](std::string_view part) {
      return !part.empty() && (part != key.ns || parts.size() == 1) &&
             (closest(part, {key.name}) || contains(key.name, part) ||
              part.starts_with(key.name + "-"));
    };
    if (near.size() < kMostNear && std::ranges::any_of(parts, is_near)) near.push_back(key.text());
  }
  return near.empty() ? choose_from(name, all)
                      : "The nearest names are " + printable(join(near, ", "));
}

}  // namespace snug
