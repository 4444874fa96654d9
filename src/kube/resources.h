#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "kube/quantity.h"

namespace snug {

enum class Resource : std::uint8_t { kCpu, kMemory };
inline constexpr std::array<Resource, 2> kResources{Resource::kCpu, Resource::kMemory};

// Millicores or bytes; nothing when unset, which is not the same as zero.
using Amount = std::optional<std::int64_t>;

template <typename Value>
struct PerResource {
  Value cpu{};
  Value memory{};

  Value& operator[](Resource which) { return which == Resource::kCpu ? cpu : memory; }
  const Value& operator[](Resource which) const { return which == Resource::kCpu ? cpu : memory; }
  bool operator==(const PerResource&) const = default;
};

using Amounts = PerResource<Amount>;
using Total = PerResource<std::int64_t>;

// One of a container's four values.
struct ValueName {
  Resource resource = Resource::kCpu;
  bool is_limit = false;

  std::string_view noun() const { return is_limit ? "limit" : "request"; }
  bool operator==(const ValueName&) const = default;
};

inline constexpr std::array<ValueName, 4> kValueNames{{{Resource::kCpu, false},
                                                       {Resource::kMemory, false},
                                                       {Resource::kCpu, true},
                                                       {Resource::kMemory, true}}};

// A container's `resources` block.
struct Resources {
  Amounts requests;
  Amounts limits;

  Amount& operator[](ValueName value) {
    return (value.is_limit ? limits : requests)[value.resource];
  }
  const Amount& operator[](ValueName value) const {
    return (value.is_limit ? limits : requests)[value.resource];
  }
  bool operator==(const Resources&) const = default;
};

// As in a manifest.
constexpr std::string_view key_of(Resource which) {
  return which == Resource::kCpu ? "cpu" : "memory";
}

// As in a sentence.
constexpr std::string_view name_of(Resource which) {
  return which == Resource::kCpu ? "CPU" : "memory";
}

inline Amount parse_amount(Resource which, std::string_view text) {
  return which == Resource::kCpu ? parse_thousandths(text) : parse_units(text);
}

inline std::string quantity_of(Resource which, std::int64_t amount) {
  return which == Resource::kCpu ? cpu_quantity(amount) : memory_quantity(amount);
}

inline std::string format_amount(Resource which, double amount) {
  return which == Resource::kCpu ? format_cpu(amount) : format_memory(amount);
}

}  // namespace snug
