#pragma once

#include "base/text.h"
#include "kube/controller.h"

namespace snug {

// Whether it runs CoreDNS or kube-dns. One that is scaled to zero has been replaced.
inline bool is_dns_deployment(const Controller& controller) {
  const auto& pod = controller.pod_template;
  return controller.meta.kind == "Deployment" && controller.replicas != 0 && pod &&
         !pod->spec.containers.empty() &&
         (is_one_of(pod->labels["k8s-app"], {"kube-dns", "coredns"}) ||
          controller.meta.name == "coredns");
}

}  // namespace snug
