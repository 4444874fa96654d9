#pragma once

#include <optional>

#include "cli/flags.h"
#include "config/policy.h"
#include "sources/read/manifests.h"

namespace snug {

// What -f and the flags that go with it ask for. Nothing without -f. Throws Error.
std::optional<ManifestOptions> manifests_from(const Flags& flags, const Scope& scope);

// The policy lies in the repository under review, so it can narrow what is read, but can neither
// run nor fetch anything.
void apply_policy(const Policy& policy, ManifestOptions& options);

}  // namespace snug
