#pragma once

#include <functional>
#include <optional>

#include "base/http/http.h"

namespace snug {

struct LeasedCredentials {
  Credentials credentials;
  std::optional<Timestamp> renew_at;  // Nothing keeps them until they are refused.
};

// Calls `fetch` at the first request, and again when its answer is due or refused. Only one call
// runs at a time, so that a person is asked once. An Error from it is final.
Login renewing_login(std::function<LeasedCredentials()> fetch);

// Early enough that no request sets out with credentials that are about to expire.
Timestamp renewal_before(Timestamp expiry);

}  // namespace snug
