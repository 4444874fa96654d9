#pragma once

#include <string>
#include <vector>

#include "base/http.h"
#include "model/checkup.h"

namespace snug {

class ApiServer;

// Asks for one object of each kind that some command reads, in `namespaces` or, given none, in all.
// Throws Error only if the server cannot be reached or refuses the login.
std::vector<PermissionCheck> check_permissions(ApiServer& server,
                                               const std::vector<std::string>& namespaces);

// The same for the service proxy, with one of the endpoints that `find_prometheus` gave.
std::vector<PermissionCheck> check_service_proxy(const Endpoint& prometheus);

}  // namespace snug
