#pragma once

#include "kube/workload.h"
#include "model/advice.h"

// How much of a row's advice would take effect.
namespace snug {

inline bool vpa_sets_requests(const Workload& workload) {
  for (const Vpa* vpa : workload.vpas) {
    for (const Container& container : workload.spec.containers) {
      for (const Resource which : kResources) {
        if (container.role != Role::kInit && vpa->controls(container.name, which)) return true;
      }
    }
  }
  return false;
}

// The suggested requests, but for those that an active VPA would overwrite.
inline Amounts requests_left_by_vpas(const Advice& advice) {
  Amounts requests = advice.current.requests;
  for (const Resource which : kResources) {
    if (advice.suggested && !advice.vpa_owned[which]) {
      requests[which] = advice.suggested->requests[which];
    }
  }
  return requests;
}

// The requests once the team has changed all that it can.
inline Amounts requests_within_reach(const Advice& advice) {
  return advice.owner.changeable ? requests_left_by_vpas(advice) : advice.current.requests;
}

}  // namespace snug
