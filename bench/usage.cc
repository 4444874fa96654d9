#include "usage.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace snug::testbed {

constexpr int kMaxJitterMs = 1500;

UsageGenerator::UsageGenerator(unsigned seed)
    : random_(seed), cores_(0.1 * std::exp(noise())), bytes_(250 * kMi * std::exp(0.6 * noise())) {}

void UsageGenerator::scrape(Window slice, std::vector<Sample>& cpu, std::vector<Sample>& memory) {
  for (Timestamp time = slice.start; time <= slice.end; time += kMinute) {
    const std::int64_t time_ms = time * 1000 + static_cast<int>(random_() % kMaxJitterMs);
    const double wave = std::sin(2 * std::numbers::pi * static_cast<double>(time % kDay) / kDay);
    const double burst = random_() % 200 == 0 ? 4 : 1;
    counter_ += kMinute * cores_ * (1 + 0.4 * wave) * std::exp(0.25 * noise()) * burst;
    drift_ = 0.98 * drift_ + 0.01 * noise();
    const double bytes =
        std::round(bytes_ * std::exp(0.05 * wave + drift_) / kPageBytes) * kPageBytes;
    cpu.push_back({time_ms, std::round(counter_ * 1e6) / 1e6});
    memory.push_back({time_ms, bytes});
    memory_peak_ = std::max(memory_peak_, bytes);
  }
}

}  // namespace snug::testbed
