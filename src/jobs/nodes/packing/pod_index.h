#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "nodes/packing/packing.h"

namespace snug {

// Whether the term picks namespaces by more than their names, which the index cannot follow.
bool reads_namespace_labels(const PodTerm& term);

// Finds the pods that a term is about. They are numbered: the groups, and then the outside pods.
class PodIndex {
 public:
  explicit PodIndex(const Demand& demand);

  int size() const { return static_cast<int>(entries_.size()); }
  const std::vector<PodTerm>& anti_affinity(int pod) const { return *entries_[pod].anti_affinity; }
  int outside_node(int pod) const { return entries_[pod].outside_node; }
  // Sorted.
  std::vector<int> matching(const PodTerm& term, int owner) const;

 private:
  struct Entry {
    const std::string* ns;
    const Labels* labels;
    const std::vector<PodTerm>* anti_affinity;
    int outside_node;
  };

  std::vector<int> candidates(const Selector& selector) const;

  std::vector<Entry> entries_;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<int>> by_label_;
};

}  // namespace snug
