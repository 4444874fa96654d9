#pragma once

#include <string>
#include <string_view>

#include "base/http/http.h"

namespace snug {

// The region in the host name of an Amazon Managed Prometheus workspace; empty for another host.
std::string aws_region_in(std::string_view host);

// Signs for Amazon Managed Prometheus with the keys in the environment, or else those that the AWS
// CLI exports. Profiles, single sign-on and roles are all the CLI's business.
Login aws_login(const std::string& region, Seconds time_limit);

}  // namespace snug
