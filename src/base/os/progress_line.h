#pragma once

#include "base/os/progress.h"

namespace snug {

// A ShowProgress on standard error: one line that rewrites itself on a terminal, a line now and
// then in a log, and nothing for a quick read.
std::shared_ptr<void> show_progress_line(const Progress& progress);

}  // namespace snug
