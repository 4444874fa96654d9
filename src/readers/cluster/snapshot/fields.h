#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

// How a type lists its members for the Writer and the Reader. The lists are in schema.h.
namespace snug::snapshot {

template <std::uint32_t kNumber, typename Value>
struct Field {
  static constexpr std::uint32_t number = kNumber;
  Value& value;
};

template <std::uint32_t kNumber, typename Value>
Field<kNumber, Value> field(Value& value) {
  return {value};
}

struct AnyMember {
  template <typename Value>
  operator Value() const;
};

// The most initializers that the struct takes.
template <typename Struct, typename... Members>
constexpr std::size_t member_count() {
  if constexpr (requires { Struct{Members{}..., AnyMember{}}; }) {
    return member_count<Struct, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

template <std::uint32_t kNumber, std::uint32_t... kAll>
constexpr bool kIsUnique = ((kNumber == kAll ? 1 : 0) + ...) == 1;

template <typename Archive, typename Struct, typename... Fields>
void all_fields(Archive& archive, const Struct& /*whole*/, Fields... fields) {
  static_assert(sizeof...(Fields) == member_count<Struct>(),
                "List every member in cluster/snapshot/schema.h, a new one with a new number");
  static_assert((kIsUnique<Fields::number, Fields::number...> && ...), "A number is used twice");
  (archive.visit(Fields::number, fields.value), ...);
}

template <typename Type, template <typename...> typename Template>
inline constexpr bool kIsA = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

// A value that several others point to is written once, and later only named.
template <typename Value>
struct Shared {
  std::uint32_t id = 0;
  std::optional<Value> value;
};

}  // namespace snug::snapshot
