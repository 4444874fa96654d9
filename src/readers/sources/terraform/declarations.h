#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sources/terraform/eval/module.h"

namespace snug::tf {

// One instance of a resource, or of the call of a module that is not at hand.
struct Declaration {
  std::string address;
  std::string type;  // "helm_release", or "module".
  Spot spot;
  std::string repeated_by;           // As in `Instance`.
  std::vector<std::string> folders;  // The real ones of the root and of each module on the way.

  // Its arguments, as snug reads and edits them. YAML and JSON in strings are decoded, a release's
  // `set` is a map by name, and a resource of the kubernetes provider is a list of one object.
  // An argument that could be added is a null whose spot is what would hold it.
  Value view;
  // Where those hold each of these.
  std::vector<Path> releases;
  std::vector<Path> addons;
  std::vector<Path> objects;

  const std::string& label() const { return spot.node->names.back(); }
  bool is_provider_object() const;
};

// All that one root module declares.
struct Configuration {
  std::unique_ptr<Root> root;
  std::vector<Declaration> declarations;
  std::set<const Folder*> folders;  // Those of the modules that it makes, and its own.
};

enum class Reach : std::uint8_t {
  kKubernetes,
  kEverything,  // To see that an edit changes nothing else.
};
// Throws Error if it cannot be worked out at all.
Configuration read_configuration(RootOptions options, Reach reach);

bool is_kubernetes_resource(std::string_view type);
// Whether a `lifecycle` keeps changes of resources or values from being applied.
bool ignores_changes(const Declaration& declaration);

// In a view's release: the names in `set` whose values are not typed as by `helm --set`.
constexpr const char* kStringSettings = "set as strings";

// provider_objects.cc

// "Deployment". Empty for a resource that snug has no use for.
std::string provider_kind_of(std::string_view type);
Value object_from(std::string_view type, const Value& body);
// The provider's name for a field, or for the block that is one item of it.
std::string provider_name_of(std::string_view field);
// Whether the provider takes this field as `name = { }`, and not as a block.
bool is_map_argument(std::string_view field);

}  // namespace snug::tf
