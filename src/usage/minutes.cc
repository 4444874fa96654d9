#include "usage/minutes.h"

#include <algorithm>

namespace snug {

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
  if (to > end()) values_.resize(to - begin_, kNoData);
  return std::span(values_).subspan(from - begin_, to - from);
}

void Minutes::raise(Minute from, Minute to, float value) {
  for (float& held : open(from, to)) held = std::max(held, value);
}

}  // namespace snug
