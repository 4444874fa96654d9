#pragma once

#include "engine/resizer.h"

namespace snug {

// The result of `snug resize`.
struct ResizeRun {
  bool undoes = false;
  bool is_applied = false;
  std::vector<WorkloadResize> workloads;  // Those that may be resized, or that have been.
  int not_opted_in = 0;
  std::vector<ResizeEntry> entries;

  // Whether a pod was put back, or a resize withdrawn.
  bool had_trouble() const;
};

struct ResizeRequest {
  bool applies = false;
  bool undoes = false;
  std::function<void(const ResizeEntry&)> on_entry;  // As each thing happens.
};

// Plans one resize to `suggested`, or its undoing, and if asked carries it out to its end. Throws
// Error.
ResizeRun run_resize(Request request, Config config, const ResizeRequest& resize, const Env& env,
                     Warnings& warnings);

}  // namespace snug
