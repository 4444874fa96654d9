#pragma once

#include <string>
#include <vector>

#include "sources/helm/routes.h"

// What a render shows of an edit.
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

// Where `actual` is not `expected`, but for the sites' four slots.
std::vector<SideEffect> find_side_effects(const std::vector<ContainerSite>& sites,
                                          const RenderedObjects& expected,
                                          const RenderedObjects& actual);

// The API server reads a limit of null as a limit of zero, so a new one is no removal.
bool has_slot(const RenderedObjects& objects, const ContainerSite& site, const ValueName& slot,
              Amount amount);

}  // namespace snug
