#pragma once

#include <cstdint>
#include <string>

#include "report/report.h"

namespace snug::html {

// Markup that the script inserts later cannot bring data with it, so its tables are fixed.
enum class Tables : std::uint8_t { kLive, kFixed };

// `level` is that of its heading.
std::string section_of(const Section& section, int level, Tables tables = Tables::kLive);

}  // namespace snug::html
