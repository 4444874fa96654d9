#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kube/pod_math.h"

namespace snug {

// Finds a workload's LimitRanges without weighing all those of its namespace again each time. It
// points into the ranges.
class LimitRangeIndex {
 public:
  explicit LimitRangeIndex(const std::vector<LimitRange>& ranges);

  // As `neighbours_of` picks them. Of very many, only those that give a default or a bound.
  std::vector<const LimitRange*> ranges_for(const std::string& ns, const Meta& own,
                                            std::span<const Meta* const> definitions) const;

 private:
  using Ranges = std::vector<const LimitRange*>;

  // Those of one name, which files can define several times.
  struct Namesakes {
    Ranges all;
    std::map<std::string_view, Ranges> by_bundle;
  };
  struct OfNamespace {
    Ranges all;
    Ranges single;  // Defined once, and so for every workload that is.
    std::vector<Namesakes> repeated;
  };

  std::map<std::string_view, OfNamespace> namespaces_;
};

}  // namespace snug
