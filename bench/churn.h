#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <vector>

#include "giant.h"
#include "support/prometheus.h"
#include "support/stand_in.h"

// A generated cluster whose pods and workloads keep being replaced, on a clock that runs fast.
namespace snug::testbed {

constexpr Seconds kChurnStep = 2 * kHour;  // From one refresh to the next.
constexpr int kChurnSlots = 8;             // The workloads at any time.

// One ReplicaSet, from its rollout to the next.
struct Generation {
  int slot = 0;
  std::string workload;
  Timestamp workload_created = 0;
  Window life;
  Timestamp peak_at = 0;
  double peak = 0;

  std::string replica_set() const;
  std::vector<std::string> pods() const;
};

Generation generation_at(int slot, Timestamp at);

// Gives the server cAdvisor's and kube-state-metrics' series of all pods in the window.
void load_churn(Prometheus& prometheus, Window window);

// Lists and watches. `/clock?now=TIME` moves it on, and each watch then gets what has changed.
class ChurnApiServer {
 public:
  explicit ChurnApiServer(Timestamp start) : now_(start) {}

  std::string url() const { return server_.url(); }

 private:
  StandInReply answer(const SeenRequest& request);
  Timestamp wait_for_later_than(Timestamp seen);

  std::mutex mutex_;
  std::condition_variable moved_;
  Timestamp now_;  // Also the resourceVersion of everything.
  StandIn server_{
      [this](const SeenRequest& request) { return answer(request); }, {}, kThreadsForWatches};
};

// Measures whether the service's memory and store stop growing.
void benchmark_churn(int refreshes);
// The service's part, which `benchmark_churn` runs as `snug_bench refresh ARGUMENTS`.
void refresh_fast(const Arguments& arguments);

}  // namespace snug::testbed
