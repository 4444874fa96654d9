#pragma once

#include "base/http/http.h"
#include "cluster/login/kubeconfig.h"

namespace snug {

// How to reach and log in to a context's API server. Throws an Error, with the file and line, for
// the settings that kubectl refuses too. A `request_timeout` of 0 keeps the default.
Endpoint api_endpoint(const Kubeconfig& config, Seconds request_timeout = 0);

}  // namespace snug
