#pragma once

#include <protozero/pbf_writer.hpp>

#include "cluster/snapshot/schema.h"

namespace snug::snapshot {

// Writes what schema.h describes as protobuf. Zeros and empty texts are written too, so that a
// file's meaning never depends on a member's default.
class Writer {
 public:
  template <typename Struct>
  static std::string write(const Struct& whole) {
    Output output;
    protozero::pbf_writer message(output.bytes);
    Writer(output, message).write_members(whole);
    return std::move(output.bytes);
  }

  template <typename Value>
  void visit(std::uint32_t number, const Value& value) {
    if constexpr (std::is_same_v<Value, std::string>) {
      message_.add_string(number, value);
    } else if constexpr (std::is_same_v<Value, float>) {
      message_.add_float(number, value);
    } else if constexpr (std::is_same_v<Value, double>) {
      message_.add_double(number, value);
    } else if constexpr (std::is_same_v<Value, PodId>) {
      message_.add_fixed64(number, static_cast<std::uint64_t>(value));
    } else if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      message_.add_int64(number, static_cast<std::int64_t>(value));
    } else if constexpr (kIsA<Value, std::optional>) {
      if (value) visit(number, *value);
    } else if constexpr (kIsA<Value, std::vector> || kIsA<Value, SharedList> ||
                         kIsA<Value, SharedObjects> || kIsA<Value, std::map>) {
      for (const auto& item : value) visit(number, item);
    } else {
      write_message(number, value);
    }
  }

  template <typename Value>
  void visit(std::uint32_t number, const std::shared_ptr<const Value>& pointer) {
    if (!pointer) return;
    const auto [entry, is_new] = output_.ids.try_emplace(pointer.get(), output_.ids.size());
    visit(number, Shared<Value>{entry->second, is_new ? std::optional(*pointer) : std::nullopt});
  }

  void visit(std::uint32_t number, const Summaries& summaries) {
    for (const auto& [key, entry] : summaries) visit(number, std::pair(key, *entry.load()));
  }

  // Three packed numbers each: the step from the index before, the count and the time.
  void visit(std::uint32_t number, const std::vector<Histogram::Bucket>& buckets) {
    protozero::packed_field_uint32 packed(message_, number);
    std::uint16_t index = 0;
    for (const Histogram::Bucket& bucket : buckets) {
      packed.add_element(bucket.index - std::exchange(index, bucket.index));
      packed.add_element(bucket.count);
      packed.add_element(bucket.when);
    }
  }

  void visit(std::uint32_t number, const Minutes& minutes) {
    const auto values = minutes.within(minutes.begin(), minutes.end());
    if (!values.empty())
      visit(number, StoredMinutes{minutes.begin(), {values.begin(), values.end()}});
  }

  void visit(std::uint32_t number, const std::vector<float>& values) {
    message_.add_packed_float(number, values.begin(), values.end());
  }

  void of_version_1(auto... /*fields*/) {}

 private:
  struct Output {
    std::string bytes;
    std::map<const void*, std::uint32_t> ids;
  };

  Writer(Output& output, protozero::pbf_writer& message) : output_(output), message_(message) {}

  template <typename Struct>
  void write_members(const Struct& value) {
    describe(*this, const_cast<Struct&>(value));  // It serves reading too; here nothing changes.
  }

  template <typename Struct>
  void write_message(std::uint32_t number, const Struct& value) {
    const std::size_t before = output_.bytes.size();
    {
      protozero::pbf_writer nested(message_, number);
      Writer(output_, nested).write_members(value);
    }
    // protozero drops an empty message, but in a list it counts.
    if (output_.bytes.size() == before) message_.add_message(number, "", 0);
  }

  Output& output_;
  protozero::pbf_writer& message_;
};

}  // namespace snug::snapshot
