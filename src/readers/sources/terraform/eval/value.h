#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/doc.h"
#include "kube/edit.h"
#include "sources/terraform/hcl/syntax.h"

// What Terraform would compute, as far as the files tell, and where each part of it is written.
namespace snug::tf {

struct Spot {
  const hcl::File* file = nullptr;
  const hcl::Node* node = nullptr;

  bool is(hcl::Kind kind) const { return node != nullptr && node->kind == kind; }
  int line() const { return node != nullptr ? node->line : 0; }
};

// A run of a string that stands in a file.
struct Piece {
  std::size_t at = 0;                // In the string.
  Spot run;                          // A text or a number.
  const hcl::Node* owner = nullptr;  // The template that it is in. Null for a number.
};

// What an unknown value can be.
enum class Shape : std::uint8_t {
  kAnything,
  kScalar,  // A number or a bool.
  kText,
  kEncoded,  // The JSON or YAML of anything.
};

struct Decoded;
struct Members;

struct Value {
  // `kError` is what `try` catches. Elsewhere it counts as unknown.
  enum class Type : std::uint8_t { kNull, kBool, kNumber, kString, kList, kMap, kUnknown, kError };

  Type type = Type::kNull;
  bool is_set = false;
  // A scalar's. An unknown value has a hole for each part that is not known, which names it.
  std::string text;
  // What could add to a list, a map or a text, and is not known. Else empty.
  std::string gap;
  std::shared_ptr<const Members> members;
  std::uint64_t digest = 0;  // Of an unknown value: of all that is known to go into it.

  Spot spot;  // The literal that gives it. None if it is computed.
  std::shared_ptr<const std::vector<Piece>> pieces;
  std::shared_ptr<const Value> encoded;  // What this string is the JSON or YAML of.
  // For a value that is written inside a string: that document, and its place there.
  std::shared_ptr<const Decoded> decoded;
  const Doc* part = nullptr;

  // As a member: its key, what makes it one, and the block, object or tuple that holds that.
  std::string key;
  Spot entry;
  const hcl::Node* holder = nullptr;

  bool is_null() const { return type == Type::kNull; }
  bool is_list() const { return type == Type::kList; }
  bool is_map() const { return type == Type::kMap; }
  bool is_scalar() const { return type > Type::kNull && type < Type::kList; }
  bool is_unknown() const { return type >= Type::kUnknown; }
  // At any depth.
  bool is_known() const;
  // Empty unless it is a known scalar.
  std::string known_text() const { return is_scalar() ? text : ""; }

  std::span<const Value> items() const;
  const Value* find(std::string_view wanted) const;
  // These two give a null value if there is none.
  const Value& operator[](std::string_view wanted) const;
  const Value& at(const Path& path) const;
};

Value scalar(Value::Type type, std::string text);
inline Value string_of(std::string text) { return scalar(Value::Type::kString, std::move(text)); }
inline Value bool_of(bool is) { return scalar(Value::Type::kBool, is ? "true" : "false"); }
Value number_of(double number);
// Like `like`, with these members. In a map, the last of a key wins. One that is too deep or too
// large is unknown.
Value with_members(Value like, std::vector<Value> members);
Value list_of(std::vector<Value> items, Spot spot = {});
Value map_of(std::vector<Value> members, Spot spot = {});
Value keyed(std::string key, Value value);
// `value` as the member that `old` was.
Value in_place_of(const Value& old, Value value);

// `name` is a reference or a function. It is shown to the user, so it never holds a value.
Value unknown(std::string_view name, Shape shape = Shape::kAnything,
              std::span<const Value> inputs = {});
// Named after the first input that is not known, or else `name`.
Value unknown_from(std::span<const Value> inputs, std::string_view name = "an expression");
Value failure(std::string_view name);
// The name of the first thing in it that is not known. Empty if there is none.
std::string cause_of(const Value& value);
// "var.cpu is not known from the files"
std::string not_known(const std::string& cause);

bool has_hole(std::string_view text);
// Whether it is one hole, and no more.
bool is_hole(std::string_view text);
Shape shape_of(const Value& value);

// It differs if anything that goes into the value does.
std::uint64_t digest_of(const Value& value);
// A hole is written "${name}".
std::string shown(std::string_view text);
Doc doc_of(const Value& value, bool keeps_holes = false);

// One document of YAML or JSON inside a string.
struct Decoded {
  Value source;
  std::size_t begin = 0;  // In its text.
  std::string text;
  Doc doc;
};

constexpr const char* kBrokenYaml = "broken YAML";

// One for each document that is not empty. A string that is not known at all gives one unknown
// value. So does a document that does not parse, which keeps its text.
std::vector<Value> decode_all(const Value& string);
// Null if there is no document.
Value decode(const Value& string);
// The piece that holds this byte of the string. Null if it stands in no file.
const Piece* piece_at(const Value& string, std::size_t at);

}  // namespace snug::tf
