#include "nodes/packing/pod_index.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace snug {
namespace {

using Operator = Requirement::Operator;

// Namespace objects are not read, so only the label that each has for its name is known.
constexpr const char* kNameLabel = "kubernetes.io/metadata.name";

bool covers(const PodTerm& term, const std::string& own_ns, const std::string& ns) {
  if (has(term.namespaces, ns)) return true;
  if (!term.namespace_selector) return term.namespaces.empty() && ns == own_ns;
  return term.namespace_selector->matches(Labels{{{kNameLabel, ns}}});
}

}  // namespace

bool reads_namespace_labels(const PodTerm& term) {
  return term.namespace_selector &&
         std::ranges::any_of(term.namespace_selector->requirements,
                             [](const Requirement& one) { return one.key != kNameLabel; });
}

PodIndex::PodIndex(const Demand& demand) {
  for (const PodGroup& group : demand.groups) {
    entries_.push_back({&group.ns, &group.labels, &group.placement.anti_affinity, -1});
  }
  for (int node = 0; node < std::ssize(demand.outside); ++node) {
    for (const OutsidePod& pod : demand.outside[node].pods) {
      entries_.push_back({&pod.ns, &pod.labels, &pod.anti_affinity, node});
    }
  }
  for (int pod = 0; pod < size(); ++pod) {
    for (const auto& [key, value] : entries_[pod].labels->entries) {
      by_label_[{key, value}].push_back(pod);
    }
  }
}

std::vector<int> PodIndex::candidates(const Selector& selector) const {
  const std::vector<int>* fewest = nullptr;
  for (const Requirement& requirement : selector.requirements) {
    if (requirement.op != Operator::kIn || requirement.values.size() != 1) continue;
    const auto found = by_label_.find({requirement.key, requirement.values.front()});
    if (found == by_label_.end()) return {};
    if (fewest == nullptr || found->second.size() < fewest->size()) fewest = &found->second;
  }
  if (fewest != nullptr) return *fewest;
  std::vector<int> all(entries_.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<int> PodIndex::matching(const PodTerm& term, int owner) const {
  if (!term.selector) return {};
  const Entry& own = entries_[owner];
  Selector selector = *term.selector;
  const auto narrow = [&](const std::vector<std::string>& keys, Operator op) {
    for (const std::string& key : keys) {
      if (const auto* value = own.labels->find(key)) {
        selector.requirements.push_back({key, op, {*value}});
      }
    }
  };
  narrow(term.same_keys, Operator::kIn);
  narrow(term.different_keys, Operator::kNotIn);
  std::vector<int> pods = candidates(selector);
  std::erase_if(pods, [&](int pod) {
    return !selector.matches(*entries_[pod].labels) || !covers(term, *own.ns, *entries_[pod].ns);
  });
  return pods;
}

}  // namespace snug
