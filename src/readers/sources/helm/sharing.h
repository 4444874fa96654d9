#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sources/helm/sites.h"

namespace snug {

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

}  // namespace snug
