#pragma once

#include <random>

#include "support/history.h"

namespace snug::testbed {

constexpr double kPageBytes = 4096;

// One container's usage: a daily wave, noise and rare bursts, at cAdvisor's precision and uneven
// times. The same seed gives the same values.
class UsageGenerator {
 public:
  explicit UsageGenerator(unsigned seed);

  // Appends a scrape for each minute of the slice. Slices must come in order.
  void scrape(Window slice, std::vector<Sample>& cpu, std::vector<Sample>& memory);
  double memory_peak() const { return memory_peak_; }

 private:
  double noise() { return normal_(random_); }

  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  double cores_;
  double bytes_;
  double counter_ = 0;
  double drift_ = 0;
  double memory_peak_ = 0;
};

}  // namespace snug::testbed
