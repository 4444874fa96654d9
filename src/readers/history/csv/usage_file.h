#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os/env.h"
#include "base/warnings.h"
#include "history/busiest.h"

namespace snug {

// Reads usage files, as docs/reference/usage-files.md has them, into one history. The path "-" is
// standard input. The window is `history` long and ends at `end`, or else at the last sample of all
// files that is no stray. Keys have an empty kind. Throws Error for a broken file or an empty
// window.
History read_usage_files(const std::vector<std::string>& paths, Seconds history,
                         std::optional<Timestamp> end, Warnings& warnings, const Env& env = {},
                         const OnPodUsage& on_usage = {});

}  // namespace snug
