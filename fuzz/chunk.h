#pragma once

#include "history/prometheus/series.h"

namespace snug::fuzz {

// Times and the bits of values, so that NaNs compare.
using RawSamples = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

void append_raw(RawSamples& raw, std::span<const Sample> samples);

void check_chunk(std::string_view chunk);

}  // namespace snug::fuzz
