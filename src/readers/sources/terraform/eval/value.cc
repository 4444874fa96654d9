#include "sources/terraform/eval/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/doc/map_builder.h"
#include "base/text.h"

namespace snug::tf {

struct Members {
  std::vector<Value> all;
  std::map<std::string, std::size_t, std::less<>> positions;
  std::uint64_t digest = 0;
  std::size_t weight = 0;  // Members are shared, so a few lines can stand for very many.
  int depth = 0;
  bool is_known = true;
};

namespace {

constexpr std::size_t kMaxWeight = 16 << 20;
constexpr std::size_t kMemberWeight = 16;
constexpr int kMaxValueDepth = 100;

// A hole is its name between two characters of Unicode's private use area, which YAML takes in any
// scalar. The last byte of the first says its shape.
constexpr std::string_view kHoleStart = "\xEE\xBC";
constexpr std::string_view kHoleEnd = "\xEE\xBD\x80";
constexpr std::size_t kMarkSize = 3;

std::uint64_t mixed(std::uint64_t digest, std::uint64_t more) {
  return (digest ^ more) * 0x9E3779B97F4A7C15 + (digest >> 29);
}

std::uint64_t mixed(std::uint64_t digest, const std::string& text) {
  return mixed(digest, std::hash<std::string>{}(text));
}

const Value& nothing() {
  static const Value kNull;
  return kNull;
}

}  // namespace

bool Value::is_known() const {
  return !is_unknown() && gap.empty() && (!members || members->is_known);
}

std::span<const Value> Value::items() const {
  return members ? std::span<const Value>(members->all) : std::span<const Value>();
}

const Value* Value::find(std::string_view wanted) const {
  if (!is_map()) return nullptr;
  const auto found = members->positions.find(wanted);
  return found == members->positions.end() ? nullptr : &members->all[found->second];
}

const Value& Value::operator[](std::string_view wanted) const {
  const Value* found = find(wanted);
  return found != nullptr ? *found : nothing();
}

const Value& Value::at(const Path& path) const {
  const Value* found = this;
  for (const Step& step : path) {
    if (step.index >= found->items().size()) return nothing();
    found = step.index ? &found->items()[*step.index] : &(*found)[step.key];
  }
  return *found;
}

Value scalar(Value::Type type, std::string text) { return {.type = type, .text = std::move(text)}; }

Value number_of(double number) {
  // Terraform's numbers are more exact than these.
  if (!(std::abs(number) < 1e15)) return unknown("a large number", Shape::kScalar);
  return scalar(Value::Type::kNumber, fmt::format("{:.15g}", number + 0.0));
}

Value with_members(Value like, std::vector<Value> members) {
  auto made = std::make_shared<Members>();
  for (Value& member : members) {
    const std::size_t end = made->all.size();
    const std::size_t at =
        like.is_map() ? made->positions.try_emplace(member.key, end).first->second : end;
    (at == end ? made->all.emplace_back() : made->all[at]) = std::move(member);
  }
  for (const Value& member : made->all) {
    made->digest = like.is_map() ? made->digest + mixed(digest_of(member), member.key)
                                 : mixed(made->digest, digest_of(member));
    made->weight += kMemberWeight + member.text.size();
    made->is_known = made->is_known && member.is_known();
    if (!member.members) continue;
    made->weight += member.members->weight;
    made->depth = std::max(made->depth, member.members->depth + 1);
  }
  const bool is_too_much = made->weight > kMaxWeight || made->depth > kMaxValueDepth;
  like.members = std::move(made);
  return is_too_much ? unknown("a very large value", Shape::kAnything, {&like, 1}) : like;
}

Value list_of(std::vector<Value> items, Spot spot) {
  return with_members({.type = Value::Type::kList, .spot = spot}, std::move(items));
}

Value map_of(std::vector<Value> members, Spot spot) {
  return with_members({.type = Value::Type::kMap, .spot = spot}, std::move(members));
}

Value keyed(std::string key, Value value) {
  value.key = std::move(key);
  return value;
}

Value in_place_of(const Value& old, Value value) {
  value.key = old.key;
  value.entry = old.entry;
  value.holder = old.holder;
  return value;
}

Value unknown(std::string_view name, Shape shape, std::span<const Value> inputs) {
  constexpr std::size_t kLongestName = 200;
  Value made{
      .type = Value::Type::kUnknown,
      .text = fmt::format("{}{}{}{}", kHoleStart, static_cast<char>(0x80 + static_cast<int>(shape)),
                          name.size() > kLongestName ? "an expression" : name, kHoleEnd)};
  for (const Value& input : inputs) made.digest = mixed(made.digest, digest_of(input));
  return made;
}

Value unknown_from(std::span<const Value> inputs, std::string_view name) {
  const auto first = std::ranges::find_if_not(inputs, &Value::is_known);
  if (first == inputs.end()) return unknown(name, Shape::kAnything, inputs);
  const bool is_encoded = first->encoded || shape_of(*first) == Shape::kEncoded;
  return unknown(cause_of(*first), is_encoded ? Shape::kEncoded : Shape::kAnything, inputs);
}

Value failure(std::string_view name) {
  Value made = unknown(name);
  made.type = Value::Type::kError;
  return made;
}

std::string cause_of(const Value& value) {
  if (!value.gap.empty()) return value.gap;
  if (value.is_unknown()) {
    const std::size_t start = value.text.find(kHoleStart);
    if (start == std::string::npos || start + kMarkSize > value.text.size()) return "an expression";
    const std::string rest = value.text.substr(start + kMarkSize);
    return rest.substr(0, rest.find(kHoleEnd));
  }
  const auto first = std::ranges::find_if_not(value.items(), &Value::is_known);
  return first == value.items().end() ? "" : cause_of(*first);
}

std::string not_known(const std::string& cause) {
  if (cause == kBrokenYaml) return "its YAML or JSON does not parse";
  return printable(cause) + " is not known from the files";
}

bool has_hole(std::string_view text) { return contains(text, kHoleStart); }

bool is_hole(std::string_view text) {
  return text.size() >= 2 * kMarkSize && text.starts_with(kHoleStart) &&
         text.find(kHoleEnd) == text.size() - kMarkSize;
}

Shape shape_of(const Value& value) {
  if (value.type == Value::Type::kString) return Shape::kText;
  if (!value.is_unknown()) return value.is_scalar() ? Shape::kScalar : Shape::kAnything;
  return is_hole(value.text) ? static_cast<Shape>(value.text[kMarkSize - 1] & 3) : Shape::kText;
}

std::uint64_t digest_of(const Value& value) {
  return mixed(mixed(value.digest + static_cast<int>(value.type), value.text),
               value.members ? value.members->digest : 0);
}

std::string shown(std::string_view text) {
  std::string made;
  while (!text.empty()) {
    const bool opens = text.starts_with(kHoleStart);
    const bool is_mark = opens || text.starts_with(kHoleEnd);
    made += !is_mark ? text.substr(0, 1) : opens ? "${" : "}";
    text.remove_prefix(is_mark ? std::min(kMarkSize, text.size()) : 1);
  }
  return made;
}

Doc doc_of(const Value& value, bool keeps_holes) {
  if (value.is_unknown()) return keeps_holes ? value.text : shown(value.text);
  static_assert(static_cast<int>(Value::Type::kMap) == static_cast<int>(Doc::Type::kMap));
  Doc made(static_cast<Doc::Type>(value.type), value.text);
  MapBuilder builder(made);
  for (const Value& member : value.items()) {
    Doc child = doc_of(member, keeps_holes);
    value.is_map() ? builder.set(member.key, std::move(child)) : made.push(std::move(child));
  }
  return made;
}

}  // namespace snug::tf
