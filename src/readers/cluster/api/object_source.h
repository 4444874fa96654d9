#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/progress.h"
#include "cluster/api/api_server.h"
#include "kube/inventory.h"

namespace snug {

struct ConfigMapReply {
  std::shared_ptr<const ConfigMapSizes> sizes;  // Null after a failure.
  std::optional<Failure> failure;
};

// All that an inventory is made from, asked from any thread. This one asks the server each time,
// and a Mirror's answers from what it keeps.
class ObjectSource {
 public:
  explicit ObjectSource(ApiServer& server) : server_(server) {}
  virtual ~ObjectSource() = default;

  const Endpoint& endpoint() const { return server_.endpoint(); }

  // Both are as the ApiServer's.
  virtual Doc discover(const std::string& path);
  virtual std::optional<std::int64_t> count(const ApiResource& resource);

  // Adds the objects of `ns` (empty for all), which are of this kind. After a failure it adds none.
  virtual std::optional<Failure> list(const ApiResource& resource, std::string_view kind,
                                      const std::string& ns, Inventory& inventory,
                                      Progress* progress = nullptr);
  // Their names, or nothing if they cannot be listed.
  virtual std::optional<std::vector<std::string>> namespaces();
  virtual ConfigMapReply config_map(const std::string& ns, const std::string& name);

 protected:
  ApiServer& server() const { return server_; }

 private:
  ApiServer& server_;
};

}  // namespace snug
