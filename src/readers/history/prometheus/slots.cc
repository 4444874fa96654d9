#include "history/prometheus/slots.h"

#include <algorithm>
#include <utility>

namespace snug {

void CounterSlots::add(std::span<const Sample> samples) {
  if (samples.empty()) return;
  out_->open(samples.front().ms / kMinuteMs, samples.back().ms / kMinuteMs);
  for (; !samples.empty(); samples = samples.subspan(1)) {
    if (has_interval_) samples = add_ordinary(samples);
    if (samples.empty()) break;
    const Sample& sample = samples.front();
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

// The hot loop: what `add` does for a sample in the open minute or the next, with the state in
// registers. It stops at the first other sample.
std::span<const Sample> CounterSlots::add_ordinary(std::span<const Sample> samples) {
  const std::int64_t minute_start = minute_ * kMinuteMs;
  if (covered_ms_ != last_.ms - minute_start) return samples;
  const std::span<float> slots = out_->open(minute_, samples.back().ms / kMinuteMs);
  const double per_minute = scale_ / kMinute;
  std::size_t closed = 0;
  std::int64_t minute_end = minute_start + kMinuteMs;
  std::int64_t interval = 0;
  Sample last = last_;
  double filled = rise_;
  auto sample = samples.begin();
  for (; sample != samples.end(); last = *sample++) {
    const double rise = sample->value - last.value;
    if (sample->ms <= last.ms || sample->ms > minute_end + 2 * kMinuteMs || !is_real(rise) ||
        closed + 2 > slots.size()) {
      break;
    }
    interval = sample->ms - last.ms;
    const double rate = rise / static_cast<double>(interval);
    std::int64_t from = last.ms;
    for (; sample->ms > minute_end; from = std::exchange(minute_end, minute_end + kMinuteMs)) {
      filled += rate * static_cast<double>(minute_end - from);
      slots[closed] = std::max(slots[closed], static_cast<float>(filled * per_minute));
      ++closed;
      filled = 0;
    }
    filled += rate * static_cast<double>(sample->ms - from);
  }
  if (interval > 0) cadence_.bridges(interval);
  wrote_ = wrote_ || closed > 0;
  last_ = last;
  rise_ = filled;
  minute_ += static_cast<Minute>(closed);
  covered_ms_ = last.ms - minute_ * kMinuteMs;
  return {sample, samples.end()};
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

// Each day has its own peak.
void MemorySlots::add(std::span<const Sample> samples) {
  while (!samples.empty()) {
    const std::int64_t next_day_ms = (midnight_before(samples.front().ms / 1000) + kDay) * 1000;
    const auto is_later = [&](const Sample& sample) { return sample.ms >= next_day_ms; };
    const auto end =
        is_later(samples.back()) ? std::ranges::find_if(samples, is_later) : samples.end();
    add_of_one_day({samples.begin(), end});
    samples = {end, samples.end()};
  }
}

void MemorySlots::add_of_one_day(std::span<const Sample> samples) {
  const Minute first = samples.front().ms / kMinuteMs;
  const Minute end = samples.back().ms / kMinuteMs + 1;
  std::span<float> slots;
  Sample last = last_;
  // The state is copied so that it stays in registers.
  Cadence cadence = cadence_;
  std::int64_t spacing_ms = spacing_ms_;
  double peak = -1;
  for (const Sample& sample : samples) {
    if (!is_real(sample.value)) continue;
    const Minute minute = sample.ms / kMinuteMs;
    if (static_cast<std::size_t>(minute - first) < slots.size()) [[likely]] {
      peak = std::max(peak, sample.value);
      slots[minute - first] = std::max(slots[minute - first], float_at_least(sample.value));
    } else {
      out_->add_sample(Resource::kMemory, sample.ms / 1000, sample.value, minute);
      slots = out_->minutes.memory.open(first, end);
    }
    if (sample.ms <= last.ms) continue;
    const Sample before = std::exchange(last, sample);
    if (before.ms < 0 || !cadence.bridges(sample.ms - before.ms)) continue;
    spacing_ms = std::min(spacing_ms, sample.ms - before.ms);
    if (const Minute unfilled = before.ms / kMinuteMs + 1; unfilled < minute) [[unlikely]] {
      // One from before these may stand into their day, and be its peak.
      if (unfilled <= first)
        out_->add_sample(Resource::kMemory, before.ms / 1000, before.value, minute);
      out_->minutes.memory.raise(unfilled, minute, float_at_least(before.value));
      slots = out_->minutes.memory.open(first, end);
    }
  }
  last_ = last;
  cadence_ = cadence;
  spacing_ms_ = spacing_ms;
  if (peak < 0) return;
  const auto highest = std::find_if(samples.rbegin(), samples.rend(), [&](const Sample& sample) {
    return sample.value == peak && sample.ms / kMinuteMs >= first && sample.ms / kMinuteMs < end;
  });
  out_->add_sample(Resource::kMemory, highest->ms / 1000, peak, 0);
}

// The last sample stands for its spacing, as the others do.
void MemorySlots::finish() {
  if (spacing_ms_ == kNoSpacing) return;
  const Minute until = std::min((last_.ms + spacing_ms_) / kMinuteMs, window_.end / kMinute + 1);
  out_->add_sample(Resource::kMemory, last_.ms / 1000, last_.value, until);
}

}  // namespace snug
