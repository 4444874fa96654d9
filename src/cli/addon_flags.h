#pragma once

#include "base/warnings.h"
#include "cli/flags.h"
#include "kube/eks/addon.h"

namespace snug {

// About the CoreDNS add-on of EKS.
FlagGroup addon_flags();

// Reads the files that they name. Throws Error.
Addon addon_from(const Flags& flags, Warnings& warnings);

// Its values are given and no objects are, so no cluster is to be contacted.
bool stands_alone(const Addon& addon, const Flags& flags);

}  // namespace snug
