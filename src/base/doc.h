#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace snug {

// A JSON or YAML value. Both parsers make it and both writers take it, which keeps their libraries
// out of every other file. Reading never throws: a missing key gives a null value.
class Doc {
 public:
  enum class Type : std::uint8_t { kNull, kBool, kNumber, kString, kList, kMap };

  Doc() = default;
  Doc(Type type, std::string text) : text_(std::move(text)), type_(type) {}

  // Implicit, so that a document can be written as a literal.
  Doc(std::string text) : text_(std::move(text)), type_(Type::kString) {}
  Doc(std::string_view text) : text_(text), type_(Type::kString) {}
  Doc(const char* text) : text_(text), type_(Type::kString) {}
  Doc(bool value) : text_(value ? "true" : "false"), type_(Type::kBool) {}
  Doc(double value);
  template <std::integral Integer>
  Doc(Integer value) : text_(std::to_string(value)), type_(Type::kNumber) {}
  template <typename Value>
  Doc(const std::optional<Value>& value) : Doc(value ? Doc(*value) : Doc()) {}

  struct Entry;
  static Doc map() { return {Type::kMap, ""}; }
  static Doc map(std::initializer_list<Entry> entries);  // Their keys must differ.
  static Doc list(std::initializer_list<Doc> items = {});
  template <typename Range>
  static Doc list_of(const Range& items) {
    Doc made = list();
    for (const auto& item : items) made.push(Doc(item));
    return made;
  }

  Type type() const { return type_; }
  bool is_null() const { return type_ == Type::kNull; }
  bool is_map() const { return type_ == Type::kMap; }
  bool is_list() const { return type_ == Type::kList; }
  bool is_scalar() const { return !is_null() && !is_map() && !is_list(); }

  // A scalar as it was written, without quotes; empty for anything else.
  const std::string& text() const { return text_; }
  std::optional<std::int64_t> integer() const;
  std::optional<double> number() const;
  bool is_true() const { return type_ == Type::kBool && text_ == "true"; }
  std::vector<std::string> texts() const;

  // A list's items or a map's values, in order. A map's value knows its key.
  const std::vector<Doc>& children() const { return children_; }
  auto begin() const { return children_.begin(); }
  auto end() const { return children_.end(); }
  const std::string& key() const { return key_; }

  const Doc* find(std::string_view key) const;
  const Doc& operator[](std::string_view key) const;
  // Follows "a.b.c".
  const Doc& at_path(std::string_view path) const;

  void push(Doc item) { children_.push_back(std::move(item)); }
  // Replaces the key's value if it has one.
  void set(std::string_view key, Doc value);

  // Where the value starts in its file (for a map's value, where its key does); 0 if unknown.
  int line() const { return line_; }
  void set_line(int line) { line_ = line; }
  // In a document that was put together from several files, the patch that `line` is in; else 0.
  std::uint16_t patch() const { return patch_; }
  void set_patch(std::uint16_t patch) { patch_ = patch; }

 private:
  friend class MapBuilder;

  std::string key_;
  std::string text_;
  std::vector<Doc> children_;
  int line_ = 0;
  std::uint16_t patch_ = 0;
  Type type_ = Type::kNull;
};

inline Doc text_or_null(const std::string& text) { return text.empty() ? Doc() : Doc(text); }

struct Doc::Entry {
  std::string_view key;
  mutable Doc value;  // So that it can be moved out of an initializer list.
};

// Both parsers refuse deeper documents, which keeps recursion over a Doc safe.
constexpr int kMaxDocDepth = 200;

}  // namespace snug
