#include "history/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace snug {
namespace {

constexpr int kTimeSteps = 32;

// The mask drops the sign of minus zero.
std::uint16_t index_of(float value) { return std::bit_cast<std::uint32_t>(value) >> 16 & 0x7FFF; }

float middle_of(std::uint16_t index) {
  return index == 0 ? 0 : std::bit_cast<float>(static_cast<std::uint32_t>(index) << 16 | 0x8000);
}

}  // namespace

Histogram Histogram::of(std::span<const float> minutes, int first) {
  float min = std::numeric_limits<float>::max();
  float max = -1;
  double sum = 0;
#pragma omp simd reduction(min : min) reduction(max : max) reduction(+ : sum)
  for (std::size_t i = 0; i < minutes.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const float value = minutes[i];
    const float unless_absent = value >= 0 ? value : std::numeric_limits<float>::max();
    min = unless_absent < min ? unless_absent : min;
    max = value > max ? value : max;
    sum += value >= 0 ? value : 0;
  }
  if (max < 0) return {};

  // Each entry holds a count above a sum of minutes, so that one addition updates both.
  constexpr int kCountShift = 21;
  thread_local std::vector<std::uint32_t> tallies(std::size_t{1} << 15);
  std::uint32_t* const tally = tallies.data();
  for (std::uint32_t minute = 0; minute < minutes.size(); ++minute) {
    if (minutes[minute] >= 0) tally[index_of(minutes[minute])] += (1U << kCountShift) + minute;
  }

  Histogram made{.min = min, .max = max, .sum = sum};
  const std::span used(tally + index_of(min), tally + index_of(max) + 1);
  made.buckets.reserve(used.size() - std::count(used.begin(), used.end(), 0U));
  for (std::uint16_t index = index_of(min); index <= index_of(max); ++index) {
    if (tally[index] == 0) continue;
    const std::uint32_t entry = std::exchange(tally[index], 0);
    const std::uint32_t count = entry >> kCountShift;
    const std::uint32_t mean_minute = first + (entry & ((1U << kCountShift) - 1)) / count;
    made.buckets.push_back({index, static_cast<std::uint16_t>(count),
                            static_cast<std::uint16_t>(mean_minute * kTimeSteps / kMinutesPerDay)});
    made.count += static_cast<int>(count);
  }
  return made;
}

void Histogram::add(const Histogram& other) {
  if (other.count == 0) return;
  for (const Bucket& more : other.buckets) {
    const auto own = std::ranges::lower_bound(buckets, more.index, {}, &Bucket::index);
    if (own == buckets.end() || own->index != more.index) {
      buckets.insert(own, more);
      continue;
    }
    const int both = own->count + more.count;
    own->when = (own->when * own->count + more.when * more.count + both / 2) / both;
    own->count = both;
  }
  min = count == 0 ? other.min : std::min(min, other.min);
  max = std::max(max, other.max);
  sum += other.sum;
  count += other.count;
}

bool Histogram::is_consistent() const {
  if (buckets.empty()) return count == 0;
  int total = 0;
  int last_index = -1;
  for (const Bucket& bucket : buckets) {
    total += bucket.count;
    if (bucket.count == 0 || bucket.index <= last_index || total > kMinutesPerDay) return false;
    last_index = bucket.index;
  }
  return total == count && min <= max && buckets.front().index == index_of(min) &&
         last_index == index_of(max);
}

double Distribution::weight_at(double day) const {
  return half_life_days_ > 0 ? std::exp2(day / half_life_days_) : 1;
}

void Distribution::add(const Histogram& histogram, int day) {
  double weights[kTimeSteps] = {weight_at(day + 0.5 / kTimeSteps)};
  const double growth = weight_at(1.0 / kTimeSteps);
  for (int step = 1; step < kTimeSteps; ++step) weights[step] = weights[step - 1] * growth;
  // Days share most of their buckets, so joining equal values keeps the points few.
  std::vector<Point> merged;
  merged.reserve(points_.size() + histogram.buckets.size());
  auto held = points_.begin();
  for (const Histogram::Bucket& bucket : histogram.buckets) {
    // The exact extremes make a constant or two-level load come out exact.
    const float value = bucket.index == index_of(histogram.max)   ? histogram.max
                        : bucket.index == index_of(histogram.min) ? histogram.min
                                                                  : middle_of(bucket.index);
    const double weight = bucket.count * weights[bucket.when];
    while (held != points_.end() && held->value < value) merged.push_back(*held++);
    merged.push_back({value, weight});
    if (held != points_.end() && held->value == value) merged.back().weight += held++->weight;
    total_weight_ += weight;
  }
  merged.insert(merged.end(), held, points_.end());
  points_ = std::move(merged);
}

void Distribution::add(double value, double day, double weight) {
  weight *= weight_at(day);
  points_.insert(std::ranges::upper_bound(points_, value, {}, &Point::value), {value, weight});
  total_weight_ += weight;
}

double Distribution::quantile(double fraction) const {
  double left = fraction * total_weight_;
  for (const Point& point : points_) {
    left -= point.weight;
    if (left <= 0) return point.value;
  }
  return empty() ? 0 : points_.back().value;
}

double Distribution::mean() const { return mean_capped_at(std::numeric_limits<double>::max()); }

double Distribution::share_above(double bound) const {
  double above = 0;
  for (const Point& point : points_) above += point.value > bound ? point.weight : 0;
  return empty() ? 0 : above / total_weight_;
}

double Distribution::mean_capped_at(double bound) const {
  double sum = 0;
  for (const Point& point : points_) sum += std::min(point.value, bound) * point.weight;
  return empty() ? 0 : sum / total_weight_;
}

}  // namespace snug
