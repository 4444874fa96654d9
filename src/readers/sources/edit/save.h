#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sources/edit/drafts.h"

namespace snug {

using WallTime = std::chrono::system_clock::time_point;

// Some of the files may have an `interim` content, which all get before any gets its last.
std::vector<const FileChange*> replacements_in_order(std::span<const FileChange> files,
                                                     std::span<const FileChange> interim);

// Writes all of the files or none: each is on the disk beside its place before the first is
// replaced. A file that was touched since `read_from`, or that has hard links, is refused. Missing
// folders are made. `on_saved` hears of each file at once, so that even a killed run has said which
// are new. An Error says so too.
void save_files(std::span<const FileChange> files, std::span<const FileChange> interim,
                WallTime read_from, const std::function<void(const std::string& path)>& on_saved);

}  // namespace snug
