#include "history/minutes.h"

#include <algorithm>

namespace snug {

constexpr std::size_t kLongestStride = 8 * 1440;

std::span<const float> Minutes::within(Minute from, Minute to) const {
  from = std::clamp(from, begin(), end());
  to = std::clamp(to, from, end());
  return std::span(values_).subspan(from - begin_, to - from);
}

std::span<float> Minutes::open(Minute from, Minute to) {
  if (from >= to) return {};
  if (empty()) begin_ = from;
  if (from < begin_) {
    values_.insert(values_.begin(), begin_ - from, kNoData);
    begin_ = from;
  }
  // Growing in long strides saves copying, and pages that are never written cost nothing.
  if (const auto size = static_cast<std::size_t>(to - begin_); size > values_.capacity()) {
    values_.reserve(empty() ? size : std::min(10 * size, size + kLongestStride));
  }
  if (to > end()) values_.resize(to - begin_, kNoData);
  return std::span(values_).subspan(from - begin_, to - from);
}

void Minutes::raise(Minute from, Minute to, float value) {
  for (float& held : open(from, to)) held = std::max(held, value);
}

}  // namespace snug
