#pragma once

#include <string>
#include <vector>

#include "kube/labels.h"

namespace snug {

// One selector of a Fargate profile. `*` and `?` work in the namespace, and in keys and values.
struct ProfileSelector {
  std::string ns;
  Labels labels;       // All must match.
  std::string region;  // Of its cluster, if the file says.

  bool selects(const std::string& pod_namespace, const Labels& pod_labels) const;
};

// From what `aws eks describe-fargate-profile` or `eksctl get fargateprofile` prints, or from
// eksctl's ClusterConfig, in JSON or YAML. Throws Error unless there is a selector.
std::vector<ProfileSelector> read_fargate_profiles(const std::string& text,
                                                   const std::string& file);

}  // namespace snug
