#pragma once

#include "dns/setup.h"
#include "model/dns.h"

namespace snug {

// The setup as the report shows it, with the fix that suits its provider.
DnsServer review_dns(const DnsSetup& setup);

}  // namespace snug
