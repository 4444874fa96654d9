#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "patch/helm/renderer.h"

namespace snug {

// One of the four numbers of a `resources` block.
struct BlockSlot {
  bool is_limit = false;
  Resource resource = Resource::kCpu;

  Path path() const {
    return {{is_limit ? "limits" : "requests"}, {std::string(key_of(resource))}};
  }
  Amount& in(Resources& all) const { return (is_limit ? all.limits : all.requests)[resource]; }
  Amount in(const Resources& all) const { return (is_limit ? all.limits : all.requests)[resource]; }
  std::size_t index() const { return (is_limit ? 2 : 0) + (resource == Resource::kCpu ? 0 : 1); }
};
inline constexpr std::array<BlockSlot, 4> kBlockSlots{{{false, Resource::kCpu},
                                                       {false, Resource::kMemory},
                                                       {true, Resource::kCpu},
                                                       {true, Resource::kMemory}}};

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
  std::array<std::optional<SlotRoute>, kBlockSlots.size()> routes;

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
