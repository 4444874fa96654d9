#pragma once

#include <any>
#include <cmath>
#include <limits>
#include <protozero/pbf_reader.hpp>

#include "cluster/snapshot/checks.h"
#include "cluster/snapshot/schema.h"

namespace snug::snapshot {

// Reads what the Writer wrote, and passes over fields that schema.h does not know. Throws Damage or
// protozero::exception.
class Reader {
 public:
  template <typename Struct>
  static Struct read(std::string_view bytes, std::uint32_t version) {
    Tally tally{bytes.data(), version};
    Struct whole;
    Reader({bytes.data(), bytes.size()}, tally).read_members(whole);
    return whole;
  }

  // Each member is offered the field at hand, and the one with its number takes it.
  template <typename Value>
  void visit(std::uint32_t number, Value& value) {
    if (taken_ || number != message_.tag()) return;
    taken_ = true;
    take(value);
  }

  void of_version_1(auto... fields) {
    if (tally_.version == 1) (visit(fields.number, fields.value), ...);
  }

 private:
  struct Tally {
    const char* start;
    std::uint32_t version;
    std::size_t held_bytes = 0;
    std::map<std::uint32_t, std::any> pointers;
  };
  using Wire = protozero::pbf_wire_type;

  Reader(protozero::data_view bytes, Tally& tally) : message_(bytes), tally_(tally) {}

  template <typename Struct>
  void read_members(Struct& value) {
    while (message_.next()) {
      taken_ = false;
      describe(*this, value);
      if (!taken_) message_.skip();
    }
    if constexpr (requires { upgrade(value); }) {
      if (tally_.version == 1) upgrade(value);
    }
    if constexpr (requires { check(value); }) check(value);
  }

  protozero::pbf_reader& field_of(Wire type) {
    require(message_.wire_type() == type, "a field has the wrong type");
    return message_;
  }

  // Two bytes can stand for a whole empty struct, which the Writer never leaves empty.
  void hold(std::size_t bytes) {
    tally_.held_bytes += bytes;
    const std::size_t read = message_.data().data() - tally_.start;
    require(tally_.held_bytes <= (16 << 20) + 16 * read, "it is full of empty entries");
  }

  template <typename Integer>
  static Integer narrow(std::int64_t value, std::int64_t most = kMaxAmount) {
    most = std::min<std::uint64_t>(most, std::numeric_limits<Integer>::max());
    const std::int64_t least = std::is_same_v<Integer, int> ? std::numeric_limits<int>::min() : 0;
    require(value >= least && value <= most, "a number is out of range");
    return static_cast<Integer>(value);
  }

  template <typename Value>
  void take(Value& value) {
    if constexpr (std::is_same_v<Value, std::string>) {
      value = field_of(Wire::length_delimited).get_string();
    } else if constexpr (std::is_floating_point_v<Value>) {
      value = std::is_same_v<Value, float> ? field_of(Wire::fixed32).get_float()
                                           : field_of(Wire::fixed64).get_double();
      require(std::isfinite(value) && value >= 0, "a number is out of range");
    } else if constexpr (std::is_integral_v<Value>) {
      value = narrow<Value>(field_of(Wire::varint).get_int64());
    } else if constexpr (std::is_same_v<Value, PodId>) {
      value = PodId{field_of(Wire::fixed64).get_fixed64()};
    } else if constexpr (std::is_enum_v<Value>) {
      value = Value{narrow<std::underlying_type_t<Value>>(field_of(Wire::varint).get_int64())};
      require(is_known(value), "a choice is unknown");
    } else if constexpr (kIsA<Value, std::optional>) {
      take(value.emplace(typename Value::value_type{}));
    } else if constexpr (kIsA<Value, std::vector>) {
      hold(sizeof(typename Value::value_type));
      take(value.emplace_back());
    } else if constexpr (kIsA<Value, SharedObjects>) {
      hold(sizeof(typename Value::value_type));
      take(value.push_back({}));
    } else if constexpr (kIsA<Value, SharedList>) {
      take(value.edit());
    } else if constexpr (kIsA<Value, std::map>) {
      std::pair<typename Value::key_type, typename Value::mapped_type> entry;
      hold(sizeof entry);
      take(entry);
      require(value.insert(std::move(entry)).second, "an entry appears twice");
    } else {
      Reader(field_of(Wire::length_delimited).get_view(), tally_).read_members(value);
    }
  }

  template <typename Value>
  void take(std::shared_ptr<const Value>& pointer) {
    Shared<Value> shared;
    take(shared);
    std::any& known = tally_.pointers[shared.id];
    if (shared.value) {
      hold(sizeof(Value));
      known = std::make_shared<const Value>(std::move(*shared.value));
    }
    const auto* found = std::any_cast<std::shared_ptr<const Value>>(&known);
    require(found != nullptr, "a shared part is missing");
    pointer = *found;
  }

  void take(Summaries& summaries) {
    std::pair<ContainerKey, Summary> entry;
    hold(sizeof entry);
    take(entry);
    require(!summaries.contains(entry.first), "an entry appears twice");
    summaries.put(entry.first, std::move(entry.second));
  }

  void take(std::vector<Histogram::Bucket>& buckets) {
    constexpr int kLastTimeStep = 31;
    const auto packed = field_of(Wire::length_delimited).get_packed_int64();
    buckets.reserve(std::min<std::size_t>(packed.size() / 3, kMinutesPerDay));
    auto at = packed.begin();
    const auto next = [&](int most) {
      require(at != packed.end(), "a histogram is cut");
      return narrow<std::uint16_t>(*at++, most);
    };
    for (std::uint16_t index = 0; at != packed.end();) {
      index += next(std::numeric_limits<std::uint16_t>::max() - index);
      buckets.push_back({index, next(kMinutesPerDay), next(kLastTimeStep)});
    }
  }

  void take(std::vector<float>& values) {
    const auto packed = field_of(Wire::length_delimited).get_packed_float();
    values.assign(packed.begin(), packed.end());
    for (const float value : values) {
      require(value == Minutes::kNoData || (std::isfinite(value) && value >= 0),
              "a number is out of range");
    }
  }

  void take(Minutes& minutes) {
    StoredMinutes stored;
    take(stored);
    minutes = {};
    const Minute end = stored.begin + std::ssize(stored.values);
    std::ranges::copy(stored.values, minutes.open(stored.begin, end).begin());
  }

  protozero::pbf_reader message_;
  Tally& tally_;
  bool taken_ = false;
};

}  // namespace snug::snapshot
