#pragma once

#include <functional>
#include <thread>

#include "cluster/resize/lease.h"
#include "serve/loop.h"

namespace snug {

// All that the service writes to a cluster. It runs for as long as this lives, and only while it
// holds the Lease and that is not paused.
class ClusterWriter {
 public:
  ClusterWriter(const LoopOptions& options, const Board& board, std::function<Cluster()> connect);

 private:
  void hold_lease(const std::stop_token& stop);
  void write(const std::stop_token& stop);
  bool may_write() const { return lease_.is_held() && !lease_.is_paused(); }

  const LoopOptions& options_;
  const Board& board_;
  std::function<Cluster()> connect_;
  Lease lease_;
  // The second stops first, so the Lease is given up after the last write.
  std::jthread holder_;
  std::jthread writer_;
};

}  // namespace snug
