#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "history/summary.h"

namespace snug {

// Picks containers: NAMESPACE/WORKLOAD/CONTAINER, or NAME/CONTAINER where NAME is a namespace's or
// a workload's. In each part, `*` stands for any run of characters and `?` for one.
struct Pattern {
  // How closely the container, the workload and the namespace are named. The higher outranks.
  using Rank = std::array<int, 3>;

  std::vector<std::string> parts;  // Two or three.
  int line = 0;                    // In the policy file.

  // Nothing if it does not match.
  std::optional<Rank> rank_for(const ContainerKey& key) const;
};

template <typename Value>
using ByPattern = std::vector<std::pair<Pattern, Value>>;

// The values that apply to a container, the strongest last. Of equal rank, the later is stronger.
template <typename Value>
std::vector<const Value*> matching(const ByPattern<Value>& entries, const ContainerKey& key) {
  std::vector<std::pair<Pattern::Rank, const Value*>> ranked;
  for (const auto& [pattern, value] : entries) {
    if (const auto rank = pattern.rank_for(key)) ranked.emplace_back(*rank, &value);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  std::vector<const Value*> values;
  values.reserve(ranked.size());
  for (const auto& entry : ranked) values.push_back(entry.second);
  return values;
}

}  // namespace snug
