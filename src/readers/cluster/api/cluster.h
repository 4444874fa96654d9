#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/http/http.h"
#include "base/warnings.h"
#include "cluster/api/extras.h"
#include "cluster/scope.h"

namespace snug {

struct ClusterOptions {
  std::string kubeconfig;       // Empty follows KUBECONFIG, then ~/.kube/config, then the pod's.
  std::string context;          // Empty for the current one.
  Seconds request_timeout = 0;  // For a silent server. 0 keeps the Endpoint's default.
  Env env;
};

// The same with the context that is current now, since the user may switch to another during a long
// run. Throws Error.
ClusterOptions pinned(ClusterOptions options);

// The search itself worked.
struct NoPrometheus : Error {
  using Error::Error;
};

class ApiServer;
class ObjectSource;

// Each once, so that no object is read twice. Throws Error for what cannot be a namespace's name.
std::vector<std::string> checked_namespaces(const std::vector<std::string>& namespaces);

// A live cluster. Everything here only reads, and throws Error when it has no result.
class Cluster {
 public:
  // Reads the kubeconfig, and contacts nothing yet.
  explicit Cluster(const ClusterOptions& options);
  Cluster(std::string context, std::string default_namespace, Endpoint endpoint);
  Cluster(Cluster&&) noexcept;
  ~Cluster();

  const std::string& context() const { return context_; }
  ApiServer& server() { return *server_; }
  // What kubectl uses without -n or -A.
  const std::string& default_namespace() const { return default_namespace_; }

  // The objects of the scope's namespaces, and the nodes. A login that may not read all namespaces
  // gets the default one, and `scope` is narrowed to say so.
  Inventory read_inventory(Scope& scope, Warnings& warnings, Extras extras = {});
  // The same, of objects that come from `source`.
  Inventory read_inventory(ObjectSource& source, Scope& scope, Warnings& warnings,
                           Extras extras) const;

  // Whether the server offers that collection, such as "apps/v1" and "deployments".
  bool serves(std::string_view group_version, std::string_view plural);

  // The Services that look like Prometheus, the likeliest first, as `ways_to_prometheus` reaches
  // them. `namespaces` are searched too when not all can be. Never empty.
  std::vector<Endpoint> find_prometheus(const std::vector<std::string>& namespaces,
                                        Warnings& warnings);

 private:
  std::string context_;
  std::string default_namespace_;
  std::unique_ptr<ApiServer> server_;
};

}  // namespace snug
