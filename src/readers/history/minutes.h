#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace snug {

using Minute = std::int64_t;  // Unix minutes.

// Rounding must never lower a peak, so this is at most two float steps above the bytes.
inline float float_at_least(double bytes) {
  const auto nearest = static_cast<float>(bytes);
  return nearest * (nearest < bytes ? 1 + 0x1p-23F : 1);
}

// One value for each clock minute, over just the stretch that has been written to.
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
  // All of [from, to), growing if need be. Valid until the next write.
  std::span<float> open(Minute from, Minute to);

  // Series are observations of one thing, so two values for a minute give the higher.
  void raise(Minute minute, float value) {
    float& held = minute >= begin() && minute < end() ? values_[minute - begin_]
                                                      : open(minute, minute + 1)[0];
    held = held < value ? value : held;
  }
  void raise(Minute from, Minute to, float value);

 private:
  Minute begin_ = 0;
  std::vector<float> values_;
};

}  // namespace snug
