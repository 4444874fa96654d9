#pragma once

#include "dns/setup.h"
#include "fargate/bill.h"

namespace snug {

// Gives the bill of EKS's CoreDNS add-on the configuration values that fill its size. With the
// add-on's values, they set the bill, unless pods on Fargate show it.
void add_addon_bill(FargateScan& scan, const DnsSetup& setup);

}  // namespace snug
