#pragma once

#include <string>
#include <vector>

#include "base/availability.h"
#include "base/http/http.h"

namespace snug {

struct PermissionCheck {
  std::string verb = "list";
  std::string group;
  std::string resource;
  std::string ns;  // Empty for the whole cluster.
  Availability found;
  std::string watched_at;  // The path of the collection, if the service watches it.

  // As RBAC and kubectl write it: "pods", "deployments.apps".
  std::string name() const { return group.empty() ? resource : resource + "." + group; }
};

class ApiServer;

// Asks for one object of each kind that some command reads, in `namespaces` or, given none, in all.
// Throws Error only if the server cannot be reached or refuses the login.
std::vector<PermissionCheck> check_permissions(ApiServer& server,
                                               const std::vector<std::string>& namespaces);

// Opens a watch of each of those kinds that `snug serve` watches, unless the cluster lacks it.
std::vector<PermissionCheck> check_watches(const Endpoint& server,
                                           const std::vector<PermissionCheck>& lists);

// The same for the service proxy, with one of the endpoints that `find_prometheus` gave.
// One that goes straight to its Service needs no permission.
std::vector<PermissionCheck> check_service_proxy(const Endpoint& prometheus);

}  // namespace snug
