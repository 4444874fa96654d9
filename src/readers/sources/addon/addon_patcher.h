#pragma once

#include "sources/edit/patcher.h"

namespace snug {

// The configuration values of EKS's CoreDNS add-on, in the file that --addon-config names.
Patcher addon_patcher();

}  // namespace snug
