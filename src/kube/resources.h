#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "kube/quantity.h"

namespace snug {

// Millicores or bytes; nothing when unset, which is not the same as zero.
using Amount = std::optional<std::int64_t>;

// Each has a row of kResourceTable, in this order, and a member of PerResource.
enum class Resource : std::uint8_t { kCpu, kMemory };

struct ResourceRow {
  std::string_view key;   // As in a manifest.
  std::string_view name;  // As in a sentence.
  // A counter is used at a rate, and a minute of it is the mean. A gauge is held, and a minute of
  // it is the highest sample.
  bool is_counter;
  Amount (*parse)(std::string_view text);
  std::string (*quantity)(std::int64_t amount);  // Exact, as in a manifest.
  std::string (*format)(double amount);          // Rounded, for people.
};

inline constexpr std::array kResourceTable{
    ResourceRow{"cpu", "CPU", true, parse_thousandths, cpu_quantity, format_cpu},
    ResourceRow{"memory", "memory", false, parse_units, memory_quantity, format_memory},
};

inline constexpr auto kResources = [] {
  std::array<Resource, kResourceTable.size()> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Resource>(i);
  return all;
}();

template <typename Value>
struct PerResource {
  Value cpu{};
  Value memory{};

  Value& operator[](Resource which) { return this->*member(which); }
  const Value& operator[](Resource which) const { return this->*member(which); }
  bool operator==(const PerResource&) const = default;

 private:
  static auto member(Resource which) {
    static constexpr std::array kMembers{&PerResource::cpu, &PerResource::memory};
    static_assert(kMembers.size() == kResources.size(), "Give each resource a member");
    return kMembers[static_cast<std::size_t>(which)];
  }
};

using Amounts = PerResource<Amount>;
using Total = PerResource<std::int64_t>;

// A container's request or limit of one resource.
struct ValueName {
  Resource resource = Resource::kCpu;
  bool is_limit = false;

  std::string_view noun() const { return is_limit ? "limit" : "request"; }
  bool operator==(const ValueName&) const = default;
};

// The requests, then the limits.
inline constexpr auto kValueNames = [] {
  std::array<ValueName, 2 * kResources.size()> all{};
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = {kResources[i % kResources.size()], i >= kResources.size()};
  }
  return all;
}();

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

constexpr const ResourceRow& resource_row(Resource which) {
  return kResourceTable.at(static_cast<std::size_t>(which));
}

constexpr std::string_view key_of(Resource which) { return resource_row(which).key; }
constexpr std::string_view name_of(Resource which) { return resource_row(which).name; }

inline Amount parse_amount(Resource which, std::string_view text) {
  return resource_row(which).parse(text);
}

inline std::string quantity_of(Resource which, std::int64_t amount) {
  return resource_row(which).quantity(amount);
}

inline std::string format_amount(Resource which, double amount) {
  return resource_row(which).format(amount);
}

}  // namespace snug
