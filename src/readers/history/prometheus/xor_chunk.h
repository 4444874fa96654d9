#pragma once

#include <string_view>
#include <vector>

#include "history/prometheus/series.h"

namespace snug {

// Decodes one of Prometheus's XOR chunks into `samples`, replacing what was there. False if the
// chunk is damaged.
bool decode_xor_chunk(std::string_view chunk, std::vector<Sample>& samples);

}  // namespace snug
