#include "kube/limit_range_index.h"

#include <algorithm>
#include <set>

#include "kube/admission.h"
#include "kube/neighbours.h"

namespace snug {
namespace {

// Admission does with these what it would do with all: the first to give each default, and the
// tightest of each bound.
std::vector<const LimitRange*> deciding_ranges(const std::vector<const LimitRange*>& ranges) {
  std::set<const LimitRange*> found;
  for (const ValueName value : kValueNames) {
    const auto first = std::ranges::find_if(ranges, [&](const LimitRange* range) {
      return admitted(Resources{}, {&range, 1})[value].has_value();
    });
    if (first != ranges.end()) found.insert(*first);
  }
  for (const Resource which : kResources) {
    for (const bool per_pod : {false, true}) {
      const Allowed allowed = allowed_by(ranges, which, per_pod);
      if (allowed.min) found.insert(allowed.min->range);
      if (allowed.max) found.insert(allowed.max->range);
      if (allowed.max_ratio) found.insert(allowed.max_ratio->range);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace

LimitRangeIndex::LimitRangeIndex(const std::vector<LimitRange>& ranges) {
  constexpr std::size_t kMostDeciding = 16;
  std::map<std::pair<std::string_view, std::string_view>, Namesakes> by_name;
  for (const LimitRange& range : ranges) {
    namespaces_[range.meta.ns].all.push_back(&range);
    Namesakes& namesakes = by_name[{range.meta.ns, range.meta.name}];
    namesakes.all.push_back(&range);
    namesakes.by_bundle[range.meta.bundle].push_back(&range);
  }
  for (auto& [key, namesakes] : by_name) {
    OfNamespace& own = namespaces_[key.first];
    if (namesakes.all.size() == 1) {
      own.single.push_back(namesakes.all.front());
    } else {
      own.repeated.push_back(std::move(namesakes));
    }
  }
  for (auto& [ns, own] : namespaces_) {
    std::ranges::sort(own.single);
    if (own.single.size() > kMostDeciding) own.single = deciding_ranges(own.single);
  }
}

std::vector<const LimitRange*> LimitRangeIndex::ranges_for(
    const std::string& ns, const Meta& own, std::span<const Meta* const> definitions) const {
  const auto found = namespaces_.find(ns);
  if (found == namespaces_.end()) return {};
  if (definitions.size() > 1) return neighbours_of(own, definitions, found->second.all);
  Ranges candidates = found->second.single;
  for (const Namesakes& namesakes : found->second.repeated) {
    const auto beside = namesakes.by_bundle.find(own.bundle);
    const Ranges& near = beside != namesakes.by_bundle.end() ? beside->second : namesakes.all;
    candidates.insert(candidates.end(), near.begin(), near.end());
  }
  std::ranges::sort(candidates);
  return neighbours_of(own, definitions, std::move(candidates));
}

}  // namespace snug
