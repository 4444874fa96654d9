#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

namespace snug {

// Tasks that can add more tasks, for work whose later steps are not known at the start.
class WorkQueue {
 public:
  using Task = std::function<void()>;

  // They go ahead of all that wait, in their order. Safe from any thread.
  void put_first(std::vector<Task> tasks);
  // Returns when none is left. After a task throws no other starts, and it is thrown here.
  void run(std::size_t threads);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> waiting_;
  int running_ = 0;
  bool failed_ = false;
};

}  // namespace snug
