#pragma once

#include <map>

#include "engine/resizer.h"
#include "serve/loop.h"

namespace snug {

// Keeps each opted-in workload's pods at the size that its latest history calls for.
class ResizeLoop {
 public:
  ResizeLoop(const LoopOptions& options, std::function<Cluster()> connect,
             std::function<bool()> may_write);

  // Takes a new answer into the goals, and then one step. Throws Error if the cluster is too old.
  void step(const std::shared_ptr<const Answer>& answer);

 private:
  struct Followed {
    WorkloadResize resize;
    std::string revision;
    Timestamp last_look = 0;
    std::set<LeftAlone> said;  // In the log since then, less their reasons.
  };

  void set_goals(const Answer& answer, Timestamp now);
  void stop_cuts_if_stale(const Answer& answer, Timestamp now);

  const LoopOptions& options_;
  Resizer resizer_;
  bool is_supported_ = false;
  std::weak_ptr<const Answer> seen_;
  std::map<WorkloadKey, Followed> followed_;
};

}  // namespace snug
