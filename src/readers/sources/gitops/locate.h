#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "sources/gitops/release.h"

namespace snug {

// An object that `serves_releases`.
struct ReleaseHelper {
  Doc object;
  Meta meta;
};

// Finds each release's chart, among `charts` or in the checkout that holds its file, and the values
// under its inline ones. Nothing is fetched, and no Secret is read.
void locate_releases(std::vector<InlineRelease>& releases, std::span<const std::string> charts,
                     std::span<const ReleaseHelper> helpers, Warnings& warnings);

}  // namespace snug
