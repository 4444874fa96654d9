#pragma once

#include <optional>
#include <string_view>

namespace snug {

// A price as a price list shows it: "0.155", "$0.155", "US$ 0.155" or "0.155 USD".
std::optional<double> parse_price(std::string_view text);

}  // namespace snug
