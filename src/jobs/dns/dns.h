#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/doc.h"
#include "dns/setup.h"
#include "fargate/fargate.h"
#include "kube/eks/addon.h"
#include "kube/workload.h"

namespace snug {

// A finding that a fix leaves, because mending it could do harm.
struct DnsHold {
  std::string rule;
  std::string reason;
};

struct DnsFix {
  Doc configuration_values;   // For the EKS add-on; null elsewhere.
  std::string addon_version;  // Set if the add-on must be upgraded first.
  Doc patch;                  // A strategic merge patch of the Deployment, or null.
  std::vector<Snippet> snippets;
  std::vector<std::string> cautions;  // To read before applying it.
  std::vector<std::string> rules;     // Those whose findings the values or the patch mend.
  std::vector<DnsHold> held;
};

// One DNS Deployment, as the report shows it. What is unset is unknown.
struct DnsServer {
  WorkloadKey key;
  DnsProvider provider = DnsProvider::kNone;
  std::string addon_version;
  int replicas = 0;
  Spreading spreading = Spreading::kNone;
  DnsScaler scaler = DnsScaler::kUnknown;
  std::optional<bool> has_budget;
  std::vector<std::string> unknowns;  // What was not checked, and how it could be.
  DnsFix fix;
};

// The rules that a fix is to mend. It changes nothing else.
using AskedRules = std::set<std::string, std::less<>>;

// The setup as the report shows it, with the fix that suits its provider.
DnsServer review_dns(const DnsSetup& setup, const AskedRules& asked);

// Gives the bill of EKS's CoreDNS add-on the configuration values that fill its size. With the
// add-on's values, they set the bill, unless pods on Fargate show it.
void add_addon_bill(FargateScan& scan, const DnsSetup& setup);

}  // namespace snug
