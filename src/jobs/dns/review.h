#pragma once

#include "dns/fixes.h"

namespace snug {

// The setup as the report shows it, with the fix that suits its provider.
DnsServer review_dns(const DnsSetup& setup, const AskedRules& asked);

}  // namespace snug
