#pragma once

#include "base/http/http.h"
#include "base/warnings.h"
#include "cli/flags.h"

namespace snug {

namespace flag {
extern const Flag kPrometheusHeader, kPrometheusTenant;
}  // namespace flag

// Every command that takes --prometheus takes these without listing them.
FlagGroup login_flags();

// Gives the server of --prometheus the login, headers and TLS settings that its URL, the flags and
// the environment name. It reads their files, and runs and contacts nothing. Throws Error.
void add_login(Endpoint& endpoint, const Flags& flags, Warnings& warnings);

}  // namespace snug
