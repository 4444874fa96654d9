#include "history/csv/resample.h"

#include <algorithm>

namespace snug {
namespace {

using StepCounts = std::map<Seconds, std::size_t>;

// With fewer, a gap could pass for the pod's step.
constexpr std::size_t kFewestSteps = 3;

Timestamp time_of(const RowSample& sample) { return sample.ms / 1000; }

Minute minute_of(const RowSample& sample) { return time_of(sample) / kMinute; }

// From the first row of one minute to that of the next that has any.
StepCounts count_steps(std::span<const RowSample> samples) {
  StepCounts steps;
  const RowSample* first = &samples.front();
  for (const RowSample& sample : samples) {
    if (minute_of(sample) == minute_of(*first)) continue;
    ++steps[std::min((sample.ms - first->ms + 500) / 1000, Resampler::kLongestStep * 2)];
    first = &sample;
  }
  return steps;
}

std::size_t total_of(const StepCounts& steps) {
  std::size_t total = 0;
  for (const auto& [step, count] : steps) total += count;
  return total;
}

// The lower median, and at least a minute.
Seconds typical_step(const StepCounts& steps) {
  const std::size_t total = total_of(steps);
  std::size_t seen = 0;
  for (const auto& [step, count] : steps) {
    seen += count;
    if (seen * 2 >= total) return std::max(step, kMinute);
  }
  return kMinute;
}

PodUsage to_minutes(std::span<const RowSample> samples, Seconds step) {
  step = std::min(step, Resampler::kLongestStep);
  PodUsage pod;
  while (!samples.empty()) {
    const Minute minute = minute_of(samples.front());
    const auto next = std::ranges::find_if(
        samples, [&](const RowSample& sample) { return minute_of(sample) != minute; });
    // A row that comes a little late leaves no gap.
    const bool joins =
        next != samples.end() && time_of(*next) - time_of(*(next - 1)) <= step * 3 / 2;
    const Minute until = joins ? minute_of(*next) : (time_of(samples.front()) + step) / kMinute;

    double sum = 0;
    int count = 0;
    for (const RowSample& sample : std::span(samples.begin(), next)) {
      if (sample.bytes >= 0)
        pod.add_sample(Resource::kMemory, time_of(sample), sample.bytes, until);
      sum += std::max(sample.millicores, 0.0);
      count += sample.millicores >= 0 ? 1 : 0;
    }
    if (count > 0) pod.minutes.cpu.raise(minute, until, static_cast<float>(sum / count));
    samples = {next, samples.end()};
  }
  return pod;
}

}  // namespace

PodUsage minutes_of_rows(std::span<const RowSample> samples) {
  return to_minutes(samples, kMinute);
}

void Resampler::fold(std::span<const RowSample> samples, Seconds step) {
  const PodUsage pod = to_minutes(samples, step);
  fold_.add(PodId{samples.front().pod}, pod);
  on_pod_(pod);
}

void Resampler::add_pod(std::span<const RowSample> samples) {
  const StepCounts steps = count_steps(samples);
  for (const auto& [step, count] : steps) steps_[step] += count;
  if (total_of(steps) < kFewestSteps) {
    short_pods_.emplace_back(samples.begin(), samples.end());
  } else {
    fold(samples, typical_step(steps));
  }
}

Summary Resampler::finish() {
  const Seconds step = typical_step(steps_);
  for (const auto& samples : short_pods_) fold(samples, step);
  short_pods_.clear();
  return fold_.finish();
}

bool Resampler::is_sparse() const { return typical_step(steps_) > kLongestStep + kMinute; }

}  // namespace snug
