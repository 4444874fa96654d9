#pragma once

#include "cluster/store/store.h"
#include "history/prometheus/history.h"

namespace snug {

// Finds history that lies before a workload's first stored minute, and that Prometheus lacked when
// it was asked: it has been backfilled since, or its long-term store was away.
class LookBack {
 public:
  // Notes those that have been read before, and whose usage begins late in the window.
  LookBack(Store& store, std::span<const Workload* const> workloads, Window window);

  // Gives those that have such history, and leaves that time unread in the store.
  std::vector<const Workload*> reopen(const std::vector<Endpoint>& candidates,
                                      std::span<const Workload> all, PrometheusOptions options);

 private:
  struct Group {
    Timestamp first = 0;  // The earliest of their first minutes.
    std::vector<const Workload*> workloads;
  };

  void forget_empty_start(const ContainerKey& key, Timestamp now);

  Store& store_;
  std::map<Timestamp, Group> by_first_day_;
};

}  // namespace snug
