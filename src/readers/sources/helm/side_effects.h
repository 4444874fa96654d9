#pragma once

#include <string>
#include <vector>

#include "sources/helm/sites.h"

namespace snug {

// A field that changes though it was not asked to.
struct SideEffect {
  std::string object;  // Its id.
  Path field;
  std::string title;  // It never quotes the value, which may be a secret.
  // Charts work it out from resources: a variable, a checksum, a number in an argument or a file.
  bool is_derived = false;
  bool is_checksum = false;
};

// Where `actual` is not `expected`, but for unsteady fields and the sites' four slots.
std::vector<SideEffect> find_side_effects(const ChartRenderer& renderer,
                                          const std::vector<ContainerSite>& sites,
                                          const RenderedObjects& expected,
                                          const RenderedObjects& actual);

}  // namespace snug
