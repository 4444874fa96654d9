// A usage file's units are whatever its author exported. Beside today's numbers, a column in
// millicores, Ki or Mi stands out by hundreds of times.

#include <fmt/format.h>

#include <algorithm>

#include "sizing/draft.h"

namespace snug {
namespace {

enum class Scale : std::uint8_t { kUnknown, kLikely, kTooSmall, kTooLarge };

double highest_sample(const Summary& summary, Resource which) {
  double peak = 0;
  for (const Day& day : summary.days) {
    peak = std::max(peak, which == Resource::kCpu ? day.usage.cpu.levels.max
                                                  : static_cast<double>(day.usage.memory.peak));
  }
  return peak;
}

// A small request is often passed many times over, so that counts only for a large amount.
bool is_too_large(const Draft& draft, Resource which, double peak) {
  const double unit = which == Resource::kCpu ? kCore : 2 * kGi;
  const Amount& request = draft.current().requests[which];
  const Amount& limit = draft.current().limits[which];
  if (limit > 0 && peak >= 8.0 * *limit + unit) return true;
  if (!(request > 0)) return peak >= (which == Resource::kCpu ? 64 : 256) * unit;
  return (peak >= 8 * unit && peak >= 8.0 * *request) ||
         (peak >= 4 * unit && peak >= 100.0 * *request);
}

// With usage alone, each resource is judged by the other. Only a process that sleeps fits in under
// a megabyte, and dozens of cores come with gigabytes.
Scale scale_alone(const Summary& summary, Resource which) {
  const double cores = highest_sample(summary, Resource::kCpu) / kCore;
  const double bytes = highest_sample(summary, Resource::kMemory);
  if (which == Resource::kCpu) {
    return cores >= 32 && bytes < cores * 512 * kMi ? Scale::kTooLarge : Scale::kLikely;
  }
  if (bytes >= 128.0 * kGi && cores < 0.5) return Scale::kTooLarge;
  return bytes < 1e6 && cores >= 0.005 ? Scale::kTooSmall : Scale::kLikely;
}

Scale scale_of(const Draft& draft, Resource which) {
  const double peak = highest_sample(draft.summary(), which);
  if (peak == 0) return Scale::kUnknown;
  if (!draft.advice.current_known) return scale_alone(draft.summary(), which);
  if (is_too_large(draft, which, peak)) return Scale::kTooLarge;
  // Idle containers really do use a thousandth of their CPU.
  const auto request = static_cast<double>(draft.current().requests[which].value_or(0));
  const double least =
      which == Resource::kCpu ? request / 2000 : std::max<double>(request / 500, kMi);
  // Read as Ki, it would have passed its limit.
  const Amount& limit = draft.current().limits.memory;
  if (which == Resource::kMemory && limit > 0 && peak >= kMi && peak * 1024 > 1.05 * *limit) {
    return Scale::kLikely;
  }
  return peak < least ? Scale::kTooSmall : Scale::kLikely;
}

void hold(Draft& draft, Resource which, Scale scale) {
  const std::string reason = fmt::format(
      "The usage file's {} is hundreds of times off: this container's peaks at {}. Check that {}; "
      "its numbers stay until then.",
      name_of(which), format_amount(which, highest_sample(draft.summary(), which)),
      which == Resource::kCpu ? "cpu_cores is in cores" : "memory_bytes is in bytes");
  if (scale == Scale::kTooSmall && draft.advice.current_known) {
    return draft.hold(which, "wrong unit?", reason);
  }
  draft.say_held({which, "wrong unit?", reason});
}

}  // namespace

void doubt_units(std::span<Draft> drafts) {
  for (const Resource which : kResources) {
    std::vector<Scale> scales;
    for (const Draft& draft : drafts) {
      scales.push_back(scale_of(draft, which));
      draft.unload();
    }
    const auto count = [&](Scale scale) { return std::ranges::count(scales, scale); };
    // Where half of the containers show it, the column is wrong for the rest too.
    const Scale worst =
        count(Scale::kTooLarge) >= count(Scale::kTooSmall) ? Scale::kTooLarge : Scale::kTooSmall;
    const bool is_the_column = count(worst) > 1 && count(worst) >= count(Scale::kLikely);
    for (std::size_t at = 0; at < drafts.size(); ++at) {
      const Scale scale = is_the_column && scales[at] == Scale::kLikely ? worst : scales[at];
      if (scale == Scale::kTooSmall || scale == Scale::kTooLarge) hold(drafts[at], which, scale);
      drafts[at].unload();
    }
  }
}

}  // namespace snug
