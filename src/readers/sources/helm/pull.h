#pragma once

#include <string>

#include "sources/read/manifests.h"
#include "sources/releases/release.h"

namespace snug {

// The folder of the chart, unpacked, in a cache outside the repository. The user's own Helm fetches
// it if the cache lacks it. Only --pull leads here. Any thread may call it. Throws Error.
std::string pull_chart(const ChartAddress& address, const ManifestOptions& options);

// The folder of that cache, which may not exist yet. Empty if the user has no home.
std::string chart_cache();

}  // namespace snug
