#include "cluster/watch/reflector.h"

#include "base/os/clock.h"
#include "base/text.h"

namespace snug {
namespace {

// A live watch is heard far more often. The steady clock misses a machine's sleep.
constexpr Seconds kSurelyDead = 5 * kMinute;
constexpr int kRefusalsDoubted = 3;
constexpr Seconds kLongestRetryAfter = 5 * kMinute;

}  // namespace

Reflector::Reflector(Collection collection, bool may_watch, const WatchTiming& timing,
                     Witness& witness)
    : collection_(std::move(collection)),
      timing_(timing),
      cache_(collection_.kind, witness),
      may_watch_(may_watch),
      backoff_(timing) {}

void Reflector::enter(Phase phase) {
  phase_ = phase;
  ++turn_;
  turn_taken_ = false;
  due_ = WatchClock::now();
  if (phase == Phase::kUnwatched) fault_.clear();
  changed_.notify_all();
}

void Reflector::pause(Phase phase, const std::string& cause, Seconds at_least) {
  enter(phase);
  fault_ = cause;
  due_ += std::max<WatchClock::duration>(
      backoff_.next(due_), std::chrono::seconds(std::min(at_least, kLongestRetryAfter)));
}

// A server that is starting refuses what it allowed before, until it has read its Roles and CRDs.
bool Reflector::doubts_refusal(const std::string& cause) {
  if (doubts_left_ == 0) return false;
  --doubts_left_;
  pause(Phase::kBroken, cause);
  return true;
}

bool Reflector::is_watching() const {
  return phase_ == Phase::kWatching && now() - heard_at_ < kSurelyDead;
}

bool Reflector::is_on_its_way() const {
  return phase_ == Phase::kOpening || phase_ == Phase::kResuming ||
         (phase_ == Phase::kBroken && due_ <= hurried_);
}

void Reflector::hurry() {
  const std::lock_guard lock(mutex_);
  hurried_ = WatchClock::now();
  if (phase_ == Phase::kBroken) due_ = std::min(due_, hurried_);
}

std::optional<Failure> Reflector::make_current(ApiServer& server, WatchClock::time_point since) {
  const auto is_current = [&] { return is_watching() || (!failure_ && listed_ >= since); };
  {
    // A watch that resumes costs less than a list, and shows what came and went meanwhile.
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, hurried_ + timing_.patience,
                        [&] { return is_current() || !is_on_its_way(); });
    if (is_current()) return std::nullopt;
  }
  const std::lock_guard request(request_mutex_);
  if (const std::lock_guard lock(mutex_); is_current()) return std::nullopt;
  return list(server);
}

// With no resourceVersion, so that it is never older than what is known, and a version from before
// a restore of etcd cannot be too large.
std::optional<Failure> Reflector::list(ApiServer& server) {
  const auto begin = [&] {
    const std::lock_guard lock(mutex_);
    cache_.begin_list();
  };
  const auto put = [&](const Doc& object) {
    const std::lock_guard lock(mutex_);
    cache_.put(object);
  };
  std::unique_lock lock(mutex_);
  const bool was_watched = phase_ != Phase::kUnwatched;
  enter(was_watched ? Phase::kLost : Phase::kUnwatched);
  lock.unlock();

  const Timestamp started = now();
  std::string version;
  begin();
  auto failure = server.read_list(collection_.resource(), collection_.ns, put, begin, &version);

  lock.lock();
  failure_ = failure;
  if (!failure) {
    cache_.end_list();
    has_objects_ = true;
    version_ = version;
    heard_at_ = started;
    listed_ = WatchClock::now();
    enter(may_watch_ && !version.empty() ? Phase::kOpening : Phase::kUnwatched);
  } else if (was_watched && !failure->denied() && failure->status != 404) {
    pause(Phase::kLost, failure->error.cause());
  } else {
    has_objects_ = has_objects_ && !failure->denied() && failure->status != 404;
    enter(Phase::kUnwatched);
  }
  if (!has_objects_) cache_.clear();
  return failure;
}

// A server whose etcd was restored takes a watch from a version that it has yet to reach, and sends
// nothing until it has.
bool Reflector::check_version(ApiServer& server) {
  const Doc page =
      server.discover(collection_.resource().path_in(collection_.ns), {{"limit", "1"}});
  const std::string& latest = page.at_path("metadata.resourceVersion").text();
  const std::lock_guard lock(mutex_);
  if (!may_watch_) return true;
  if (latest.empty()) return doubts_refusal("the server refuses to list it");
  const auto theirs = parse_integer(latest);
  if (theirs && theirs < parse_integer(version_)) return false;
  enter(Phase::kResuming);
  return true;
}

bool Reflector::needs_mending() const {
  const std::lock_guard lock(mutex_);
  return (phase_ == Phase::kLost || phase_ == Phase::kBroken) && WatchClock::now() >= due_;
}

bool Reflector::mend(ApiServer& server) {
  const std::unique_lock request(request_mutex_, std::try_to_lock);
  if (!request || !needs_mending()) return true;
  std::unique_lock lock(mutex_);
  const bool may_resume = phase_ == Phase::kBroken;
  lock.unlock();
  try {
    return (may_resume && check_version(server)) || !list(server);
  } catch (const Error& error) {
    lock.lock();
    pause(phase_, error.cause());
    return false;
  }
}

std::optional<Failure> Reflector::copy_to(Inventory& inventory) const {
  const std::lock_guard lock(mutex_);
  if (!has_objects_) {
    return failure_.value_or(Failure{0, {"it has yet to be listed", "Wait for the next refresh"}});
  }
  cache_.copy_to(inventory);
  return std::nullopt;
}

void Reflector::forget_objects() {
  const std::lock_guard request(request_mutex_);
  const std::lock_guard lock(mutex_);
  if (!failure_) return;  // A list has succeeded meanwhile.
  has_objects_ = false;
  cache_.clear();
}

void Reflector::retire() {
  const std::lock_guard lock(mutex_);
  may_watch_ = false;
  enter(Phase::kUnwatched);
}

Reflector::Health Reflector::health() const {
  const std::lock_guard lock(mutex_);
  return {has_objects_ ? std::optional(heard_at_) : std::nullopt, is_watching(), fault_, refusal_};
}

std::optional<Reflector::Start> Reflector::take_turn() {
  const std::lock_guard lock(mutex_);
  const bool wants_one =
      phase_ == Phase::kOpening || phase_ == Phase::kResuming || phase_ == Phase::kWatching;
  if (!wants_one || turn_taken_ || WatchClock::now() < due_) return std::nullopt;
  turn_taken_ = true;
  due_ = WatchClock::now();
  return Start{turn_, version_};
}

bool Reflector::is_turn(Turn turn) const {
  const std::lock_guard lock(mutex_);
  return turn == turn_;
}

void Reflector::opened(Turn turn) {
  const std::lock_guard lock(mutex_);
  if (turn != turn_) return;
  if (phase_ == Phase::kOpening) phase_ = Phase::kWatching;
  changed_.notify_all();
}

void Reflector::caught_up(Turn turn) {
  const std::lock_guard lock(mutex_);
  if (turn != turn_) return;
  phase_ = Phase::kWatching;
  heard_at_ = now();
  fault_.clear();
  refusal_.clear();
  doubts_left_ = kRefusalsDoubted;
  changed_.notify_all();
}

void Reflector::apply(Turn turn, const std::string& type, const Doc& object) {
  const std::lock_guard lock(mutex_);
  if (turn != turn_) return;
  if (type == "DELETED") {
    cache_.remove(object);
  } else if (type != "BOOKMARK") {
    cache_.put(object);
  }
  version_ = object.at_path("metadata.resourceVersion").text();
  if (phase_ == Phase::kWatching) heard_at_ = now();
}

void Reflector::renew(Turn turn, bool server_was_heard) {
  const std::lock_guard lock(mutex_);
  if (turn != turn_) return;
  if (server_was_heard && phase_ == Phase::kWatching) heard_at_ = now();
  // A server that ends each watch at once must not be asked without rest.
  const auto earliest = due_ + timing_.first_pause;
  enter(phase_);
  due_ = earliest;
}

void Reflector::broke(Turn turn, Remedy remedy, const std::string& cause, Seconds retry_after) {
  const std::lock_guard lock(mutex_);
  if (turn != turn_) return;
  if (remedy == Remedy::kGiveUp) {
    if (doubts_refusal(cause)) return;
    refusal_ = cause;
    return enter(Phase::kUnwatched);
  }
  pause(remedy == Remedy::kResume ? Phase::kBroken : Phase::kLost, cause, retry_after);
}

}  // namespace snug
