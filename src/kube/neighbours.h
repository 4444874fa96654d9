#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <vector>

#include "kube/meta.h"

// Files can define one name several times, as two overlays do. Then objects belong with the
// definition that is nearest to them.
namespace snug {

// Highest within one chart, kustomization or file, and otherwise the number of folders in common.
// The same for all objects of a cluster.
inline std::size_t nearness(const Meta& one, const Meta& other) {
  if (one.bundle == other.bundle) return std::numeric_limits<std::size_t>::max();
  const std::string first = one.bundle + "/";
  const std::string second = other.bundle + "/";
  return std::count(first.begin(), std::ranges::mismatch(first, second).in1, '/');
}

// Those of `candidates` that go with `own`, which is one of the `definitions` of its name.
template <typename Object>
std::vector<const Object*> neighbours_of(const Meta& own, std::span<const Meta* const> definitions,
                                         std::vector<const Object*> candidates) {
  std::map<std::string_view, std::size_t> nearest_by_name;
  for (const Object* candidate : candidates) {
    std::size_t& nearest = nearest_by_name[candidate->meta.name];
    nearest = std::max(nearest, nearness(own, candidate->meta));
  }
  std::erase_if(candidates, [&](const Object* candidate) {
    const std::size_t near = nearness(own, candidate->meta);
    return near < nearest_by_name[candidate->meta.name] ||
           std::ranges::any_of(definitions, [&](const Meta* rival) {
             return nearness(*rival, candidate->meta) > near;
           });
  });
  return candidates;
}

}  // namespace snug
