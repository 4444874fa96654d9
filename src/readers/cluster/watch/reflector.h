#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>

#include "cluster/api/api_server.h"
#include "cluster/watch/backoff.h"
#include "cluster/watch/object_cache.h"

namespace snug {

// What one list or watch covers.
struct Collection {
  std::string kind;
  std::string plural;
  std::string group_version;
  std::string field_selector;
  std::string ns;  // Empty for all.

  ApiResource resource() const { return {plural, group_version, field_selector}; }
  auto operator<=>(const Collection&) const = default;
};

// What a watch's end calls for.
enum class Remedy : std::uint8_t {
  kResume,  // From the last resourceVersion, after a pause.
  kRelist,  // After a pause.
  kGiveUp,  // It cannot be watched. The next read lists it, and a watch is then tried again.
};

// One collection's objects and how current they are, after client-go's reflector. It has no thread:
// readers, the Watcher's threads and a WatchStream drive it. Safe from any thread.
class Reflector {
 public:
  Reflector(Collection collection, bool may_watch, const WatchTiming& timing, Witness& witness);

  const Collection& collection() const { return collection_; }

  // For a reader.

  // Cuts a pause short, since the server is known to answer.
  void hurry();
  // Lists, unless a watch is healthy or a list has ended since then. Throws for a refused login.
  std::optional<Failure> make_current(ApiServer& server, WatchClock::time_point since);
  // Adds the last known objects. If it has none, it says why.
  std::optional<Failure> copy_to(Inventory& inventory) const;
  // After a list has failed.
  void forget_objects();
  // Ends its watch for good.
  void retire();

  struct Health {
    std::optional<Timestamp> heard_at;  // By the machine's clock. Nothing if it has no objects.
    bool is_watching = false;
    std::string fault;    // Of a watch that is being mended.
    std::string refusal;  // Of a watch that was given up.
  };
  Health health() const;

  // Whether the pause after a fault is over.
  bool needs_mending() const;
  // Makes the requests that come before the next watch. Gives false after a new fault.
  bool mend(ApiServer& server);

  // For a watch. A list or a fault ends its turn, and what it reports after that is ignored.
  using Turn = std::uint64_t;
  struct Start {
    Turn turn = 0;
    std::string version;
  };
  std::optional<Start> take_turn();
  bool is_turn(Turn turn) const;
  void opened(Turn turn);
  // It has stayed open long enough to bring what it had missed.
  void caught_up(Turn turn);
  // An event other than ERROR.
  void apply(Turn turn, const std::string& type, const Doc& object);
  // It ended in good order, and the next goes on from there.
  void renew(Turn turn, bool server_was_heard);
  void broke(Turn turn, Remedy remedy, const std::string& cause, Seconds retry_after = 0);

 private:
  enum class Phase : std::uint8_t {
    kUnwatched,  // Only a read lists it.
    kLost,       // It is to be listed when `due_`.
    kBroken,     // Its resourceVersion is to be checked when `due_`.
    kOpening,    // A watch is to start from its list.
    kResuming,   // A watch is to start from where one broke.
    kWatching,
  };

  std::optional<Failure> list(ApiServer& server);
  // False if only a list will do.
  bool check_version(ApiServer& server);
  // These need `mutex_`.
  void enter(Phase phase);
  void pause(Phase phase, const std::string& cause, Seconds at_least = 0);
  bool doubts_refusal(const std::string& cause);
  bool is_watching() const;
  bool is_on_its_way() const;

  const Collection collection_;
  const WatchTiming timing_;

  std::mutex request_mutex_;  // Held through a list or a check, and taken before the other.
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  ObjectCache cache_;
  bool has_objects_ = false;
  std::optional<Failure> failure_;  // Of the last list.
  std::string version_;
  Timestamp heard_at_ = 0;
  WatchClock::time_point listed_;

  bool may_watch_;
  Phase phase_ = Phase::kUnwatched;
  Turn turn_ = 0;
  bool turn_taken_ = false;
  int doubts_left_ = 0;
  Backoff backoff_;
  WatchClock::time_point due_;
  WatchClock::time_point hurried_;
  std::string fault_;
  std::string refusal_;
};

}  // namespace snug
