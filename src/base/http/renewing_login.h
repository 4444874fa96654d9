#pragma once

#include <functional>
#include <optional>

#include <string>
#include "base/http/http.h"
#include "base/os/process.h"
#include "base/time.h"

namespace snug {

// How long a program may take to print a login: longer where a person may be answering it.
Seconds login_time_limit(Seconds request_timeout);

// As `run_program`, but ends a program that passes `limit` and throws an Error that calls it
// `name`. One that shares the terminal's input has no limit.
std::optional<ProgramResult> run_login_program(const Program& program, const std::string& name,
                                               Seconds limit);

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
