#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kube/workload.h"

namespace snug {

// Those of one namespace, from a sorted list.
std::span<const Workload> workloads_in(std::span<const Workload> all, const std::string& ns);

// Tells which of a namespace's workloads a pod belonged to, though the pod may be long gone. It
// asks the live pods, then the recorded owners, and then the exact shape of the name.
class PodMatcher {
 public:
  explicit PodMatcher(std::span<const Workload> namespace_workloads);

  bool is_live(std::string_view pod) const { return live_pods_.contains(pod); }

  // An empty `owner` records that the pod, ReplicaSet or Job had none.
  void record_owner(const Reference& object, const Reference& owner, bool is_controller);

  // Nothing if it was no known workload's. Long names are cut short in pod names, and then several
  // workloads can fit.
  std::vector<const Workload*> match(const std::string& pod) const;

 private:
  using Matches = std::vector<const Workload*>;
  const Workload* named(std::string_view name, std::initializer_list<std::string_view> kinds) const;
  const Workload* by_owner(const Reference& owner) const;
  const Workload* by_generated_name(std::string_view stem) const;
  Matches by_cut_name(std::string_view prefix) const;
  Matches by_shape(std::string_view pod) const;

  std::multimap<std::string_view, const Workload*> by_name_;
  std::map<std::string_view, const Workload*> live_pods_;
  std::map<Reference, const Workload*> children_;
  std::map<std::string, Matches, std::less<>> prefixes_;
  std::map<Reference, Reference> owners_;
};

}  // namespace snug
