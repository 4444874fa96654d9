#include "base/os/work_queue.h"

#include <exception>
#include <iterator>

#include "base/parallel.h"

namespace snug {

void WorkQueue::put_first(std::vector<Task> tasks) {
  const std::lock_guard lock(mutex_);
  waiting_.insert(waiting_.begin(), std::move_iterator(tasks.begin()),
                  std::move_iterator(tasks.end()));
  changed_.notify_all();
}

void WorkQueue::run(std::size_t threads) {
  parallel_for(threads, threads, [this](std::size_t) { work(); });
}

void WorkQueue::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return failed_ || !waiting_.empty() || running_ == 0; });
    if (failed_ || waiting_.empty()) return;
    const Task task = std::move(waiting_.front());
    waiting_.pop_front();
    ++running_;
    lock.unlock();
    std::exception_ptr failure;
    try {
      task();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    --running_;
    failed_ = failed_ || failure != nullptr;
    changed_.notify_all();
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace snug
