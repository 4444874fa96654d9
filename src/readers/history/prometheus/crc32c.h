#pragma once

#include <cstdint>
#include <string_view>

namespace snug {

// The Castagnoli checksum, by the processor's own instruction where there is one.
std::uint32_t crc32c(std::string_view bytes);
std::uint32_t crc32c_by_table(std::string_view bytes);

}  // namespace snug
