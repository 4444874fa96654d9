#pragma once

#include "dns/fixes.h"
#include "fix/choice.h"

namespace snug {

// What `fix` mends of one DNS server, and so what `dns` prints: the rules with a finding that the
// flags and the policy let stand.
AskedRules dns_rules_to_mend(const DnsSetup& setup, const FixChoice& choice, Warnings& warnings);

}  // namespace snug
