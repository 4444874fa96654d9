#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace snug {

using Millicores = std::int64_t;
using Bytes = std::int64_t;

constexpr Millicores kCore = 1000;
constexpr Bytes kKi = 1024;
constexpr Bytes kMi = 1024 * kKi;
constexpr Bytes kGi = 1024 * kMi;

// Larger amounts are cut to this, so that a sum over a cluster cannot overflow. It is 256Ti.
constexpr std::int64_t kMaxAmount = std::int64_t{1} << 48;
// The same for replicas and restarts.
constexpr int kMaxCount = 1'000'000;

constexpr int to_count(std::int64_t number) {
  return number < 0 ? 0 : number > kMaxCount ? kMaxCount : static_cast<int>(number);
}

// Both read Kubernetes's quantity grammar and round away from zero, as it does.
std::optional<std::int64_t> parse_thousandths(std::string_view text);
std::optional<std::int64_t> parse_units(std::string_view text);

// Exact, as written in a manifest: "250m", "2"; "256Mi", "2Gi", "500M".
std::string cpu_quantity(Millicores cpu);
std::string memory_quantity(Bytes memory);

// For people, and rounded: "250m", "3.48"; "181Mi", "11.5Gi".
std::string format_cpu(double millicores);
std::string format_memory(double bytes);

constexpr std::int64_t round_up(std::int64_t amount, std::int64_t step) {
  return (amount + step - 1) / step * step;
}

}  // namespace snug
