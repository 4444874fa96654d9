#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sources/helm/renderer.h"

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
std::vector<ContainerSite> find_sites(const ChartRenderer& renderer);

// "Deployment web".
std::string title_of(const Doc& object);

// What a block has besides its four slots, such as ephemeral storage, as edits from its root.
std::vector<Edit> rest_of_block(const Doc& block);

}  // namespace snug
