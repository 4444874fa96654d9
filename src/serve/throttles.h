#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <string>

// Bounds on what requests can cost.
namespace snug {

using ServiceClock = std::chrono::steady_clock;

// Lets a few requests do one kind of work at once, and a few more wait. Safe from any thread.
class Lane {
 public:
  explicit Lane(int at_once, int most_waiting = 24) : free_(at_once), seats_(most_waiting) {}

  class Turn {
   public:
    // Throws a WebError of 503 if too many wait already, or if the wait is too long.
    explicit Turn(Lane& lane);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

   private:
    Lane& lane_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  int free_;
  int seats_;
};

// Allows a burst of `size`, and after that one in each `pause`. Not thread-safe.
class TokenBucket {
 public:
  TokenBucket(int size, ServiceClock::duration pause) : depth_(size * pause), pause_(pause) {}

  bool has_one(ServiceClock::time_point now) const { return full_at_ + pause_ <= now + depth_; }
  void take(ServiceClock::time_point now) { full_at_ = std::max(full_at_, now) + pause_; }

 private:
  ServiceClock::duration depth_;
  ServiceClock::duration pause_;
  ServiceClock::time_point full_at_ = ServiceClock::time_point::min();
};

// Forgets what was used longest ago, once it is full. Not thread-safe.
template <typename Value>
class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  // Null if it is absent.
  Value* find(const std::string& key) {
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return &found->second->second;
  }

  // The one that is there, or else `fresh`.
  Value& find_or_add(const std::string& key, Value fresh) {
    if (Value* known = find(key)) return *known;
    if (entries_.size() == capacity_) erase(std::string(entries_.back().first));
    entries_.emplace_front(key, std::move(fresh));
    places_[key] = entries_.begin();
    return entries_.front().second;
  }

  void erase(const std::string& key) {
    if (const auto place = places_.extract(key)) entries_.erase(place.mapped());
  }

  void erase_if(auto is_unwanted) {
    std::erase_if(entries_, [&](const auto& entry) {
      return is_unwanted(entry.second) && places_.erase(entry.first) > 0;
    });
  }

 private:
  using Entries = std::list<std::pair<std::string, Value>>;

  std::size_t capacity_;
  Entries entries_;  // The last to be used is first.
  std::map<std::string, typename Entries::iterator> places_;
};

}  // namespace snug
