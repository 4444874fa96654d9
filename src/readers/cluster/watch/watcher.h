#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "base/os/log.h"
#include "cluster/watch/reflector.h"

namespace snug {

// The reflectors, and the two threads that keep them current between reads, however many they are.
// One reads all watches, and the other makes the lists that mend them. Safe from any thread.
class Watcher {
 public:
  // Each costs the server a goroutine, and behind a proxy with no HTTP/2, snug a connection.
  static constexpr std::size_t kMostWatches = 500;
  using Reflectors = std::vector<std::shared_ptr<Reflector>>;

  // The threads end once the endpoint is abandoned, which must come before the destructor.
  Watcher(Endpoint endpoint, const WatchTiming& timing, Witness& witness, Log log);
  ~Watcher();

  // Makes it if it is new. The first `kMostWatches` are watched.
  std::shared_ptr<Reflector> reflector_of(const Collection& collection);
  // Ends the others.
  void keep_only(const std::set<Collection>& wanted);
  Reflectors all() const;

 private:
  void read_watches();
  void mend_watches();
  void log_changes(const Reflectors& reflectors);

  const Endpoint endpoint_;
  const WatchTiming timing_;
  Witness& witness_;
  const Log log_;

  mutable std::mutex mutex_;
  std::map<Collection, std::shared_ptr<Reflector>> reflectors_;
  std::vector<std::thread> threads_;

  // What the log has been told, by the thread that reads.
  WatchClock::time_point faultless_at_;
  bool is_lost_ = false;
  std::set<std::string> refused_;
};

}  // namespace snug
