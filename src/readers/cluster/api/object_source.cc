#include "cluster/api/object_source.h"

#include "base/text.h"
#include "cluster/api/kinds.h"
#include "kube/runtimes/launch.h"

namespace snug {

Doc ObjectSource::discover(const std::string& path) { return server_.discover(path); }

std::optional<std::int64_t> ObjectSource::count(const ApiResource& resource) {
  return server_.count(resource);
}

std::optional<Failure> ObjectSource::list(const ApiResource& resource, std::string_view kind,
                                          const std::string& ns, Inventory& inventory,
                                          Progress* progress) {
  const ObjectContext context{.kind = std::string(kind)};
  Inventory listed;
  auto failure = server_.list(resource, ns, listed, [&](Inventory& objects, const Doc& object) {
    add_object(objects, object, context);
    if (progress != nullptr) progress->advance(1);
  });
  inventory.absorb(std::move(listed));
  return failure;
}

std::optional<std::vector<std::string>> ObjectSource::namespaces() {
  std::vector<std::string> known;
  const auto add = [](std::vector<std::string>& names, const Doc& object) {
    names.push_back(excerpt(object.at_path("metadata.name").text()));
  };
  if (server_.list(kNamespaces.resource, "", known, add)) return std::nullopt;
  return known;
}

ConfigMapReply ObjectSource::config_map(const std::string& ns, const std::string& name) {
  Doc object;
  if (auto failure = server_.get(kConfigMaps.resource, ns, name, object)) {
    return {nullptr, std::move(failure)};
  }
  return {std::make_shared<const ConfigMapSizes>(
      read_config_map_sizes({.ns = ns, .name = name}, object))};
}

}  // namespace snug
