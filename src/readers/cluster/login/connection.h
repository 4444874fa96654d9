#pragma once

#include "base/http/http.h"
#include "cluster/login/kubeconfig.h"

namespace snug {

// How to reach and log in to a context's API server. Throws an Error, with the file and line, for
// the settings that kubectl refuses too. A `request_timeout` of 0 keeps the default.
Endpoint api_endpoint(const Kubeconfig& config, Seconds request_timeout = 0);

// A login that runs the user's `exec` program, as EKS, AKS and GKE have it. The program runs on
// first use, and again when its answer expires or is refused. `ca_pem` is the cluster's.
Login exec_plugin_login(const Kubeconfig& config, const std::string& ca_pem, Seconds time_limit);

}  // namespace snug
