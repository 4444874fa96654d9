#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/log.h"
#include "cluster/api/cluster.h"
#include "engine/narrowing.h"
#include "serve/address.h"
#include "serve/http.h"

namespace snug {

enum class Authentication : std::uint8_t { kKubernetes, kProxy };

struct AccessOptions {
  std::optional<Authentication> authentication;  // With none, whoever connects sees everything.
  ClusterOptions cluster;                        // The one that reviews logins.
  // Of a login proxy. The names are in lower case, and the second may be empty.
  std::string user_header;
  std::string group_header;
  std::vector<Subnet> trusted_proxies;
  // Names that a Host header may have besides localhost. Nothing allows any.
  std::optional<std::vector<std::string>> allowed_hosts = std::vector<std::string>();
};

class Logins;

// Who may look, and at what. Safe from any thread.
class Access {
 public:
  // Throws Error.
  Access(AccessOptions options, const Log& log);
  ~Access();

  // Those among `candidates` that the viewer may see, or nothing if they may see everything.
  // Throws a WebError if they may not come in.
  std::optional<Namespaces> admit(const WebRequest& request, const Namespaces& candidates);

 private:
  void check_host(const WebRequest& request) const;
  Doc user_of(const WebRequest& request);
  Doc user_from_proxy(const WebRequest& request) const;

  AccessOptions options_;
  std::unique_ptr<Logins> logins_;  // Null with no authentication.
};

}  // namespace snug
