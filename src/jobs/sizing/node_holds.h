#pragma once

#include "kube/hold.h"

namespace snug {

// Keeps a raise that would leave a pod with no node. Its reason may tell of other pods there.
inline Hold no_node_hold(Resource which, std::string reason) {
  return {which, "fits no node", std::move(reason)};
}

inline bool is_no_node_hold(const Hold& hold) {
  return hold == no_node_hold(hold.resource, hold.reason);
}

}  // namespace snug
