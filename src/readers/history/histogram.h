#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace snug {

constexpr int kMinutesPerDay = 24 * 60;

// The values of one day's minutes. A bucket is the top 16 bits of a value as a float, so that it
// spans at most 1/128 of the value and its middle is within 0.4% of everything in it.
struct Histogram {
  struct Bucket {
    std::uint16_t index;
    std::uint16_t count : 11;
    std::uint16_t when : 5;  // The mean time of its minutes, in 32nds of the day.

    bool operator==(const Bucket&) const = default;
  };

  std::vector<Bucket> buckets;  // Those that are not empty, in order.
  float min = 0;
  float max = 0;
  double sum = 0;
  int count = 0;

  // From minutes of one day, which begin at its minute `first`. A negative value is a minute with
  // no data.
  static Histogram of(std::span<const float> minutes, int first = 0);
  // Takes in other minutes of the same day.
  void add(const Histogram& other);
  // Whether `of` could have made it.
  bool is_consistent() const;
  bool operator==(const Histogram&) const = default;
};

// Values with weights, pooled from histograms.
class Distribution {
 public:
  // A value from `day` days in weighs 2^(day / half_life_days); 0 weighs all days alike.
  explicit Distribution(double half_life_days = 0) : half_life_days_(half_life_days) {}

  void add(const Histogram& histogram, int day);
  void add(double value, double day, double weight = 1);

  bool empty() const { return points_.empty(); }
  // All four give 0 when it is empty.
  double quantile(double fraction) const;
  double mean() const;
  double share_above(double bound) const;
  double mean_capped_at(double bound) const;

 private:
  struct Point {
    double value;
    double weight;
  };
  double weight_at(double day) const;

  double half_life_days_;
  std::vector<Point> points_;
  double total_weight_ = 0;
};

}  // namespace snug
