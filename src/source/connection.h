#pragma once

#include "base/http.h"
#include "source/kubeconfig.h"

namespace snug {

// How to reach and log in to a context's API server. Throws an Error, with the file and line, for
// the settings that kubectl refuses too.
Endpoint api_endpoint(const Kubeconfig& config);

}  // namespace snug
