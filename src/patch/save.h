#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <string>

#include "patch/drafts.h"

namespace snug {

using WallTime = std::chrono::system_clock::time_point;

// Writes all of the files or none: each is on the disk beside its place before the first is
// replaced. A file that was touched since `read_from` is refused. Missing folders are made.
// `on_saved` hears of each file at once, so that even a killed run has said which are new. An Error
// says so too.
void save_files(std::span<const FileChange> files, WallTime read_from,
                const std::function<void(const std::string& path)>& on_saved);

}  // namespace snug
