#pragma once

#include <string>
#include "base/http/transfer.h"

// What a failed attempt means, for the next one and for the user.
namespace snug {

// "Prometheus at http://host:9090", without any login.
std::string describe(const Endpoint& endpoint);

// Whether the same request might succeed later.
bool may_pass(const Outcome& outcome);
bool tells_of_overload(const Outcome& outcome);

// The server's own words are left out if they repeat a secret of `credentials`.
HttpError error_for(const Outcome& outcome, const Endpoint& endpoint,
                    const Credentials& credentials);

}  // namespace snug
