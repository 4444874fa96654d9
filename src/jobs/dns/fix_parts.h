#pragma once

#include "base/json.h"
#include "dns/dns.h"
#include "kube/edit.h"

// The fix for each kind of provider, and the parts that they share.
namespace snug {

// The configuration values of the EKS add-on, with the user's own kept.
DnsFix addon_fix(const DnsSetup& setup, const AskedRules& asked);
// For a Deployment that is the user's to change.
DnsFix deployment_fix(const DnsSetup& setup, const AskedRules& asked);
// For AKS and GKE, which leave only the autoscaler's settings to the user.
DnsFix provider_fix(const DnsSetup& setup);

// The commands that keep an HPA or a proportional autoscaler at two replicas or more.
std::vector<Snippet> scaler_snippets(const DnsSetup& setup);

Doc expression(std::string_view key, const std::vector<std::string>& values);
Doc pod_term_document(const PodTerm& term);

// The anti-affinity that keeps the replicas on different nodes.
PodTerm one_per_node(const DnsSetup& setup);

// Whether the rule is asked for. It then counts as mended.
bool mends(DnsFix& fix, const AskedRules& asked, const char* rule);
void hold(DnsFix& fix, const char* rule, std::string reason);

// Whether required spreading is asked for and has the nodes that it needs. If not, it is held.
bool may_spread(DnsFix& fix, const DnsSetup& setup, const AskedRules& asked);

// The server's resources with the memory that the cluster's size calls for. No limit is lowered,
// and off Fargate none is added.
Resources with_enough_memory(const DnsSetup& setup);
// Those of the server's values that change: its memory, and on Fargate the fill of its size.
Resources new_resources(DnsFix& fix, const DnsSetup& setup, const AskedRules& asked);

// A `resources` block with those of `amounts` that are set written into it.
Doc with_amounts(Doc block, const Resources& amounts);

}  // namespace snug
