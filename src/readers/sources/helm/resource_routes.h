#pragma once

#include <set>
#include <vector>

#include "sources/helm/contents.h"
#include "sources/helm/sites.h"

namespace snug {

// Fills in the routes of all the sites, with the narrowest values that reach them. It searches
// further only for the sake of those whose index is in `wanted`.
void find_resource_routes(ChartRenderer& renderer, const ChartContents& chart,
                          const std::set<std::size_t>& wanted, std::vector<ContainerSite>& sites);

}  // namespace snug
