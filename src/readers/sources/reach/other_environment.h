#pragma once

#include <map>
#include <optional>
#include <string>

#include "cluster/cluster_state.h"

namespace snug {

// Signs that a source serves another environment than the one that was measured, though no other
// file says so. Each answer is whole sentences. `edited` is the real path of a file or a folder.
class OtherEnvironments {
 public:
  explicit OtherEnvironments(const ClusterState& state);

  // Such as overlays/prod with the history of the context "staging".
  std::optional<std::string> why_named_for_one(const std::string& edited, const Workload& workload,
                                               bool names_no_namespace) const;
  // For a source that names no namespace, and so may be applied to each that has its workload.
  std::optional<std::string> why_heavier_in_one(const std::string& edited,
                                                const Workload& workload) const;

 private:
  const ClusterState& state_;
  // By workload's name: the history of those that no source defines.
  std::multimap<std::string, ContainerKey> sourceless_;
};

}  // namespace snug
