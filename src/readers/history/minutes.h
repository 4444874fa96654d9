#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "history/summary.h"

namespace snug {

using Minute = std::int64_t;  // Unix minutes.
constexpr Minute kNever = Minute{1} << 40;

// Rounding must never lower a peak, so this is at most two float steps above the bytes.
inline float float_at_least(double bytes) {
  const auto nearest = static_cast<float>(bytes);
  return nearest * (nearest < bytes ? 1 + 0x1p-23F : 1);
}

// One value for each clock minute, over just the time that has been written to.
class Minutes {
 public:
  static constexpr float kNoData = -1;

  bool empty() const { return values_.empty(); }
  Minute begin() const { return begin_; }
  Minute end() const { return begin_ + static_cast<Minute>(values_.size()); }
  float at(Minute minute) const {
    return minute < begin() || minute >= end() ? kNoData : values_[minute - begin_];
  }

  // The part of [from, to) that is held.
  std::span<const float> within(Minute from, Minute to) const;
  // From the first to after the last of [from, to) that has data. Both are `to` if none has.
  std::pair<Minute, Minute> with_data(Minute from, Minute to) const;
  // All of [from, to), growing if need be. Valid until the next write.
  std::span<float> open(Minute from, Minute to);

  // Series are observations of one thing, so two values for a minute give the higher.
  void raise(Minute minute, float value) {
    float& held = minute >= begin() && minute < end() ? values_[minute - begin_]
                                                      : open(minute, minute + 1)[0];
    held = held < value ? value : held;
  }
  void raise(Minute from, Minute to, float value);
  // Takes the minutes of [from, to) for which `newer` has data, and keeps no spare room.
  void overwrite(const Minutes& newer, Minute from, Minute to);

  bool operator==(const Minutes&) const = default;

 private:
  Minute begin_ = 0;
  std::vector<float> values_;
};

// A run's first minutes are its start-up.
constexpr Minute kStartupMinutes = 5;

// A gauge's highest sample of one day. It may have been taken before midnight, and still stand.
struct DayPeak {
  Timestamp day = 0;
  std::int64_t amount = 0;
  Timestamp at = 0;

  bool operator==(const DayPeak&) const = default;
};

// One container of one pod, with all its series merged. Every source of history makes these.
struct PodUsage {
  PerResource<Minutes> minutes;             // A counter's mean rate, or a gauge's highest sample.
  PerResource<std::vector<DayPeak>> peaks;  // In order.
  Minutes cfs_periods;                      // A minute.
  Minutes cfs_throttled;
  std::vector<Minute> restarts;  // Its first minute is a start too, and need not be listed.
  std::optional<Minute> began;   // Its first minute, if earlier ones were cut off.
  MemoryMarks marks;

  // Takes a raw sample of a gauge, which then stands until the minute `until`.
  void add_sample(Resource which, Timestamp at, double amount, Minute until);
  // Takes one that counts for the peak alone, and adds no minute of history.
  void raise_peak(Resource which, Timestamp at, double amount);
  // Takes in a later read of the same pod. Where both have a minute, the later is right.
  void update(const PodUsage& newer);

  Bytes memory_peak() const;
  // As Minutes::with_data, for any resource.
  std::pair<Minute, Minute> with_data(Minute from = 0, Minute to = kNever) const;
  // Its minutes in [from, to), the peaks of their days, and what tells whether they are start-up.
  PodUsage part(Minute from, Minute to = kNever) const;

  bool operator==(const PodUsage&) const = default;
};

}  // namespace snug
