#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/workload.h"

namespace snug {

// The admitted pod, with requests that take up all of a Fargate size and limits equal to them, in
// whole millicores and Mi. Filling the result again changes nothing.
//
// - Running containers grow in proportion to their requests, or shrink so for a smaller size.
//   Native sidecars do not grow at the cost of an init container.
// - One with no request gets an even part of what is spare. If that is too little to be a safe
//   limit, it stays without.
// - An init container gets all that the sidecars before it leave, since it runs alone.
// - Pod-level resources take the room in place of the containers.
// - Containers named in `fixed` stay as they are. Nothing if they leave no room for the others.
std::optional<PodSpec> fill(const PodSpec& spec, Total size,
                            const std::vector<std::string>& fixed = {});

// The containers that no edit of the template reaches.
std::vector<std::string> injected_containers(const Workload& workload);

}  // namespace snug
