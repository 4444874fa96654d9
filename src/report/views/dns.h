#pragma once

#include <optional>
#include <vector>

#include "check/finding.h"
#include "dns/dns.h"
#include "report/report.h"

namespace snug {

Report dns_report(const std::vector<DnsServer>& servers, const RuleResults& results,
                  std::optional<Severity> fail_on);

}  // namespace snug
