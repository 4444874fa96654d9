// The input is a quantity. The exact parser must agree with floating-point arithmetic.

#include "kube/quantity.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <string>

#include "targets.h"

namespace snug::fuzz {
namespace {

std::optional<long double> approximate(std::string text) {
  static const std::map<std::string, long double> suffixes{
      {"n", 1e-9L},    {"u", 1e-6L},    {"m", 1e-3L},    {"k", 1e3L},     {"M", 1e6L},
      {"G", 1e9L},     {"T", 1e12L},    {"P", 1e15L},    {"E", 1e18L},    {"Ki", 0x1p10L},
      {"Mi", 0x1p20L}, {"Gi", 0x1p30L}, {"Ti", 0x1p40L}, {"Pi", 0x1p50L}, {"Ei", 0x1p60L}};
  long double scale = 1;
  const std::size_t digits_end = std::min(text.find_first_not_of("+-.0123456789"), text.size());
  if (const auto suffix = suffixes.find(text.substr(digits_end)); suffix != suffixes.end()) {
    scale = suffix->second;
    text.resize(digits_end);
  }
  if (text.empty() || text.find_first_not_of("+-.0123456789eE") != std::string::npos) return {};
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  return *end == '\0' ? std::optional(number * scale) : std::nullopt;
}

void check_rounding(std::int64_t exact, long double rough) {
  const long double size = std::min<long double>(std::abs(rough), kMaxAmount);
  promise(exact * rough >= 0 || exact == 0, "a quantity keeps its sign");
  promise(std::abs(exact) >= size * (1 - 1e-15L) && std::abs(exact) <= size * (1 + 1e-15L) + 1,
          "a quantity is rounded away from zero, by at most one");
}

}  // namespace

void quantity(std::string_view input) {
  const auto units = parse_units(input);
  const auto thousandths = parse_thousandths(input);
  const auto rough = approximate(std::string(input));
  promise(units.has_value() == thousandths.has_value(), "both parsers take the same texts");
  if (!units) {
    // As in Kubernetes, an exponent must fit 64 bits.
    const std::size_t exponent = std::min(input.find_first_of("eE"), input.size());
    promise(!rough || input.size() - exponent > 19, "every quantity is read");
    return;
  }
  promise(rough.has_value(), "only quantities are read");
  check_rounding(*units, *rough);
  check_rounding(*thousandths, *rough * 1000);
  promise(parse_units(memory_quantity(*units)) == units, "memory is written exactly");
  promise(parse_thousandths(cpu_quantity(*thousandths)) == thousandths, "CPU is written exactly");
}

}  // namespace snug::fuzz
