#pragma once

#include <optional>
#include <vector>

#include "model/dns.h"
#include "model/finding.h"
#include "report/report.h"

namespace snug {

Report dns_report(const std::vector<DnsServer>& servers, const Judgement& judgement,
                  std::optional<Severity> fail_on);

}  // namespace snug
