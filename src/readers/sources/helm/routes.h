#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sources/helm/renderer.h"
#include "sources/helm/values_layer.h"

namespace snug {

// A slot is one of the four numbers of a `resources` block.
inline std::size_t index_of(ValueName slot) {
  return (slot.is_limit ? 2 : 0) + (slot.resource == Resource::kCpu ? 0 : 1);
}

// The value that fills a slot.
struct SlotRoute {
  Path value;
  std::int64_t unit = 0;  // What 1 stands for, where the template adds the suffix. Else 0.
};

// A container as the chart renders it.
struct ContainerSite {
  std::string object;  // Its id.
  std::string container;
  std::string title;  // "app in Deployment web".
  bool is_init = false;
  Path block;  // Of its resources, in the object.
  Doc written;
  Resources today;
  std::array<std::optional<SlotRoute>, kValueNames.size()> routes;

  // The value that holds its whole block, if one does.
  std::optional<Path> values_block() const;
};

// With no routes yet.
std::vector<ContainerSite> find_sites(const RenderedObjects& objects,
                                      std::span<const WorkloadKind> declared);

// "Deployment web".
std::string title_of(const Doc& object);

// What a block has besides its four slots, such as ephemeral storage, as edits from its root.
std::vector<Edit> rest_of_block(const Doc& block);

// Fills in the routes of all the sites, with the narrowest values that reach them. It searches
// further only for the sake of those whose index is in `wanted`.
void find_resource_routes(ChartRenderer& renderer, const ChartContents& chart,
                          const std::set<std::size_t>& wanted, std::vector<ContainerSite>& sites);

// What is asked of the sites, each by its index, and what renders have taught about them.
struct SiteNeeds {
  std::map<std::size_t, Resources> wanted;
  // They should stay as they are, but fall back on an edited value unless their own is set.
  std::set<std::size_t> pinned;
  std::set<std::string> unremovable;  // Values that the layer cannot take away.
};

// Writes the values that meet the needs, and gives the resources that each site should then have.
// A value that feeds several gets the largest need, and no limit is larger than any. A container
// that should stay needs what it has, but an init container follows the others of its pod in all
// but its memory limit.
std::vector<Resources> write_resources(const std::vector<ContainerSite>& sites,
                                       const SiteNeeds& needs, ValuesLayer& layer);

// A value that the chart copies into a field other than a container's resources.
struct FieldRoute {
  std::string object;  // Its id.
  Path field;
  Path value;
  bool replaces = false;  // Setting it drops what the chart writes there by default.
};

// An object as it should be rendered.
struct WantedObject {
  std::string id;
  Doc object;
};

// Where several reach one field, the one that reaches the fewest others comes first.
std::vector<FieldRoute> find_field_routes(ChartRenderer& renderer, const ChartContents& chart,
                                          const std::vector<WantedObject>& wanted);

// The edits of values that turn `today` into `wanted`. Nothing if no value reaches some field.
std::optional<std::vector<Edit>> field_edits(const std::vector<FieldRoute>& routes,
                                             const Doc& today, const WantedObject& wanted);

}  // namespace snug
