#include "cluster/watch/watcher.h"

#include <algorithm>
#include <list>
#include <utility>

#include "cluster/watch/watch_stream.h"

namespace snug {
namespace {

// How often each thread looks for something that is due.
constexpr std::chrono::milliseconds kWatcherTick(100);
// Once a connection is full, each request that comes during the next one's handshake can open
// another.
constexpr std::ptrdiff_t kOpeningAtOnce = 8;

}  // namespace

Watcher::Watcher(Endpoint endpoint, const WatchTiming& timing, Witness& witness, Log log)
    : endpoint_(std::move(endpoint)), timing_(timing), witness_(witness), log_(std::move(log)) {}

Watcher::~Watcher() {
  for (std::thread& thread : threads_) thread.join();
}

std::shared_ptr<Reflector> Watcher::reflector_of(const Collection& collection) {
  const std::lock_guard lock(mutex_);
  if (threads_.empty()) {
    threads_.emplace_back([this] { read_watches(); });
    threads_.emplace_back([this] { mend_watches(); });
  }
  std::shared_ptr<Reflector>& reflector = reflectors_[collection];
  if (!reflector) {
    const bool may_watch = reflectors_.size() <= kMostWatches;
    reflector = std::make_shared<Reflector>(collection, may_watch, timing_, witness_);
  }
  return reflector;
}

void Watcher::keep_only(const std::set<Collection>& wanted) {
  const std::lock_guard lock(mutex_);
  std::erase_if(reflectors_, [&](const auto& entry) {
    if (wanted.contains(entry.first)) return false;
    entry.second->retire();
    return true;
  });
}

Watcher::Reflectors Watcher::all() const {
  const std::lock_guard lock(mutex_);
  Reflectors all;
  for (const auto& [collection, reflector] : reflectors_) all.push_back(reflector);
  return all;
}

void Watcher::read_watches() {
  HttpStreams streams(endpoint_);
  std::list<WatchStream> watches;
  for (WatchClock::time_point due; !endpoint_.is_abandoned(); streams.run(kWatcherTick)) {
    if (WatchClock::now() < due) continue;
    due = WatchClock::now() + kWatcherTick / 2;
    watches.remove_if([](WatchStream& watch) { return !watch.tend(); });
    const Reflectors reflectors = all();
    auto opening = std::ranges::count_if(watches, &WatchStream::is_opening);
    for (const auto& reflector : reflectors) {
      if (opening >= kOpeningAtOnce) break;
      if (const auto start = reflector->take_turn()) {
        watches.emplace_back(reflector, *start, timing_, streams);
        ++opening;
      }
    }
    log_changes(reflectors);
  }
}

void Watcher::mend_watches() {
  for (; !endpoint_.is_abandoned(); std::this_thread::sleep_for(kWatcherTick)) {
    std::optional<ApiServer> server;
    for (const auto& reflector : all()) {
      if (!reflector->needs_mending()) continue;
      if (!server) server.emplace(endpoint_);
      // A client gives up for good after lasting faults.
      if (!reflector->mend(*server)) server.reset();
    }
  }
}

// An outage breaks every watch, and is one event. A 410 that is mended at once is none.
void Watcher::log_changes(const Reflectors& reflectors) {
  Doc fault;
  for (const auto& reflector : reflectors) {
    const Reflector::Health health = reflector->health();
    if (health.fault.empty() && health.refusal.empty()) continue;
    const std::string name = reflector->collection().resource().name();
    if (!health.refusal.empty() && refused_.insert(name).second) {
      log_(LogLevel::kWarning, "watch refused",
           Doc::map({{"resource", name},
                     {"cause", health.refusal},
                     {"effect", "it is listed at each refresh"}}));
    }
    if (!health.fault.empty()) fault = Doc::map({{"resource", name}, {"cause", health.fault}});
  }
  if (fault.is_null()) {
    faultless_at_ = WatchClock::now();
    if (std::exchange(is_lost_, false)) log_(LogLevel::kInfo, "watch restored", Doc::map());
  } else if (WatchClock::now() - faultless_at_ > timing_.patience &&
             !std::exchange(is_lost_, true)) {
    log_(LogLevel::kWarning, "watch lost", fault);
  }
}

}  // namespace snug
