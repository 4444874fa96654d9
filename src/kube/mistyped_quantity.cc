#include "kube/mistyped_quantity.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace snug {
namespace {

struct Parts {
  std::string number;
  std::string unit;
};

Parts parts_of(std::string_view text) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789.,"));
  return {std::string(number), std::string(trim(text.substr(number.size())))};
}

std::optional<std::string> likely_unit(const std::string& typed, Resource which) {
  const std::string unit = lower(typed);
  if (which == Resource::kCpu) {
    if (is_one_of(unit, {"", "c", "core", "cores", "cpu", "cpus", "vcpu", "vcpus"})) return "";
    return unit.starts_with('m') ? std::optional("m") : std::nullopt;
  }
  if (is_one_of(unit, {"", "b"})) return "";
  if (!contains("kmgt", unit.substr(0, 1))) return std::nullopt;
  return std::string{static_cast<char>(std::toupper(unit[0])), 'i'};
}

std::optional<std::string> likely_quantity(std::string_view text, Resource which) {
  auto [number, unit] = parts_of(text);
  // "1,024" groups thousands, and "0,5" is a fraction.
  const auto comma = number.find(',');
  if (comma != std::string::npos && number.size() - comma == 4 && !number.starts_with('0')) {
    std::erase(number, ',');
  }
  std::ranges::replace(number, ',', '.');
  const auto meant = likely_unit(unit, which);
  if (!meant || !parse_amount(which, number + *meant)) return std::nullopt;
  return number + *meant;
}

std::optional<std::string> why_too_little_memory(std::string_view text, Bytes amount) {
  const auto [number, unit] = parts_of(text);
  if (amount == 0 || amount >= kMi) return std::nullopt;
  // Nobody means "2Mi" by 2, or "512Gi" by 512.
  const bool means_gibibytes = unit.empty() && parse_number(number) < 16;
  return fmt::format("`{}` is {}{}. Write `{}{}`.", excerpt(text), count_of(amount, "byte"),
                     unit == "m" ? ", because `m` means thousandths" : "", number,
                     means_gibibytes ? "Gi" : "Mi");
}

std::optional<std::string> why_odd_cpu(std::string_view text, Millicores amount, const Doc& block) {
  const auto [number, unit] = parts_of(text);
  if (unit == "m" && parse_number(number) < 1 && amount > 0) {
    return fmt::format("`{}` is under one millicore. Write `{}` for cores.", excerpt(text), number);
  }
  const std::int64_t cores = amount / kCore;
  if (cores < 50 || unit == "m") return std::nullopt;
  // A container that really fills a large machine has the memory to go with it.
  const Amount memory = std::max(parse_units(block.at_path("requests.memory").text()),
                                 parse_units(block.at_path("limits.memory").text()));
  const bool plausible =
      cores >= 100 ? memory >= cores * 256 * kMi : !memory || memory >= cores * 32 * kMi;
  if (plausible) return std::nullopt;
  if (is_one_of(unit, {"G", "Gi"})) {
    return fmt::format("`{}` has a unit of memory. Write CPU like `250m` or `2`.", excerpt(text));
  }
  return fmt::format("`{}` is {} cores. Write `{}m` for millicores.", excerpt(text), cores,
                     unit.starts_with('M') ? number : std::to_string(cores));
}

}  // namespace

std::optional<std::string> why_invalid(const Doc& value, Resource which) {
  const std::string_view text = trim(value.text());
  const Amount amount = parse_amount(which, text);
  if (amount >= 0) return std::nullopt;
  if (amount) {
    return fmt::format("`{}` is negative, so the API server refuses it. Write `{}`.", excerpt(text),
                       excerpt(text.substr(1)));
  }
  const auto meant = likely_quantity(text, which);
  const std::string next_step =
      meant ? fmt::format("Write `{}`", excerpt(*meant))
      : contains(text, "$") || contains(text, "{{")
          ? "Fill in the variable before snug reads the file"
          : fmt::format("Write it like {}",
                        which == Resource::kCpu ? "`250m` or `2`" : "`512Mi` or `2Gi`");
  return fmt::format("{}is not a quantity, so the API server refuses it. {}.",
                     text.empty() ? "" : "`" + excerpt(text) + "` ", next_step);
}

std::optional<std::string> why_suspicious(const Doc& value, Resource which, const Doc& block) {
  const std::string_view text = trim(value.text());
  const std::int64_t amount = parse_amount(which, text).value_or(0);
  return which == Resource::kCpu ? why_odd_cpu(text, amount, block)
                                 : why_too_little_memory(text, amount);
}

}  // namespace snug
