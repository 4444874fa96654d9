#pragma once

#include "dns/setup.h"

namespace snug {

// Makes the setup what EKS would run with this add-on.
void apply_addon(DnsSetup& setup, const Addon& addon);

}  // namespace snug
