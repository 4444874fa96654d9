#pragma once

#include "dns/setup.h"
#include "model/dns.h"

namespace snug {

// The configuration values of the EKS add-on, with the user's own kept.
DnsFix addon_fix(const DnsSetup& setup);
// For a Deployment that is the user's to change.
DnsFix deployment_fix(const DnsSetup& setup);
// For AKS and GKE, which leave only the autoscaler's settings to the user.
DnsFix provider_fix(const DnsSetup& setup);

// The commands that keep an HPA or a proportional autoscaler at two replicas or more.
std::vector<Snippet> scaler_snippets(const DnsSetup& setup);

// The add-on with these values, for each tool that manages add-ons. `version` may be empty.
std::vector<Snippet> addon_snippets(const Doc& values, const Addon& addon,
                                    const std::string& version);

}  // namespace snug
