#pragma once

#include "support/cluster.h"

namespace snug {

// A cluster with MutatingAdmissionPolicy on. Its policies and its many pods stay out of the shared
// one.
inline testbed::Cluster& admission_cluster() {
  static testbed::Cluster cluster({"--feature-gates=MutatingAdmissionPolicy=true",
                                   "--runtime-config=admissionregistration.k8s.io/v1beta1=true"});
  return cluster;
}

}  // namespace snug
