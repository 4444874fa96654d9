#include "usage/prometheus/slots.h"

#include <algorithm>
#include <utility>

namespace snug {
namespace {

constexpr std::int64_t kMinuteMs = kMinute * 1000;

// False for stale markers and other NaNs, and for what no counter or size can be.
bool is_real(double value) { return value >= 0 && value < 1e18; }

}  // namespace

void CounterSlots::add(std::span<const Sample> samples) {
  if (samples.empty()) return;
  out_->open(samples.front().ms / kMinuteMs, samples.back().ms / kMinuteMs);
  for (const Sample& sample : samples) {
    if (sample.ms <= last_.ms || !is_real(sample.value)) continue;
    const Sample before = std::exchange(last_, sample);
    if (before.ms < 0) continue;
    const double rise = sample.value - before.value;
    const bool observed = cadence_.bridges(sample.ms - before.ms);
    if (rise < 0) [[unlikely]] {
      if (starts_ != nullptr) starts_->push_back(sample.ms / kMinuteMs);
    } else if (observed) {
      // A restart makes a new series. So does a new scrape job, but its counter is already high.
      if (!std::exchange(has_interval_, true) && starts_ != nullptr &&
          before.value * (sample.ms - before.ms) <= rise * 3 * kMinuteMs) {
        starts_->push_back(before.ms / kMinuteMs);
      }
      spread(before.ms, sample.ms, rise);
    }
  }
}

inline void CounterSlots::spread(std::int64_t from_ms, std::int64_t to_ms, double rise) {
  const double rate = rise / static_cast<double>(to_ms - from_ms);
  while (from_ms < to_ms) {
    if (from_ms >= (minute_ + 1) * kMinuteMs) {
      close_minute();
      minute_ = from_ms / kMinuteMs;
    }
    const std::int64_t until = std::min(to_ms, (minute_ + 1) * kMinuteMs);
    rise_ += rate * static_cast<double>(until - from_ms);
    covered_ms_ += until - from_ms;
    from_ms = until;
  }
}

inline void CounterSlots::close_minute() {
  if (covered_ms_ == 0) return;
  const auto rate = static_cast<float>(rise_ * 1000 * scale_ / static_cast<double>(covered_ms_));
  if (covered_ms_ >= kMinuteMs / 2) [[likely]] {
    out_->raise(minute_, rate);
    wrote_ = true;
  } else if (covered_ms_ > best_covered_ms_) {
    best_minute_ = minute_;
    best_rate_ = rate;
    best_covered_ms_ = covered_ms_;
  }
  rise_ = 0;
  covered_ms_ = 0;
}

void CounterSlots::finish() {
  close_minute();
  if (!wrote_ && best_covered_ms_ > 0) out_->raise(best_minute_, best_rate_);
}

void MemorySlots::add(std::span<const Sample> samples) {
  if (samples.empty()) return;
  out_->memory.open(samples.front().ms / kMinuteMs, samples.back().ms / kMinuteMs);
  for (const Sample& sample : samples) {
    if (!is_real(sample.value)) continue;
    const Minute minute = sample.ms / kMinuteMs;
    out_->add_memory(sample.ms / 1000, sample.value, minute);
    if (sample.ms <= last_.ms) continue;
    const Sample before = std::exchange(last_, sample);
    if (before.ms < 0 || !cadence_.bridges(sample.ms - before.ms)) continue;
    const std::int64_t interval = sample.ms - before.ms;
    spacing_ms_ = spacing_ms_ == 0 ? interval : std::min(spacing_ms_, interval);
    if (minute > before.ms / kMinuteMs + 1)
      out_->add_memory(before.ms / 1000, before.value, minute);
  }
}

// The last sample stands for its spacing, as the others do.
void MemorySlots::finish() {
  if (last_.ms < 0) return;
  const Minute until = std::min((last_.ms + spacing_ms_) / kMinuteMs, window_.end / kMinute + 1);
  out_->add_memory(last_.ms / 1000, last_.value, until);
}

}  // namespace snug
