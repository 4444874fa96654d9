// YAML and JSON inside a string, with the lines that they have in their files.

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/read/documents.h"
#include "sources/terraform/eval/value.h"
#include "sources/text/lines.h"

namespace snug::tf {
namespace {

// The first run of each line that stands in a file, or else that of the line before.
std::vector<Spot> spots_of_lines(const Value& string, std::size_t at, std::string_view text) {
  std::vector<Spot> spots{{}};
  for (const std::string_view line : lines_of(text)) {
    const Piece* piece = piece_at(string, at);
    spots.push_back(piece != nullptr ? piece->run : spots.back());
    at += line.size();
  }
  // A text that was cut from another may start in the middle of a run.
  for (std::size_t line = spots.size() - 1; line > 1; --line) {
    if (spots[line - 1].node == nullptr) spots[line - 1] = spots[line];
  }
  return spots;
}

Value value_in(const Doc& part, const std::shared_ptr<const Decoded>& whole,
               const std::vector<Spot>& spots) {
  Value made = scalar(static_cast<Value::Type>(part.type()), part.text());
  if (has_hole(made.text)) made.type = Value::Type::kUnknown;
  if (part.is_map() || part.is_list()) {
    std::vector<Value> members;
    for (const Doc& child : part) {
      members.push_back(keyed(child.key(), value_in(child, whole, spots)));
    }
    made = with_members(std::move(made), std::move(members));
  }
  made.spot = spots[std::min<std::size_t>(part.line(), spots.size() - 1)];
  made.decoded = whole;
  made.part = &part;
  return made;
}

// Turns each line that is only a hole into a comment of the same length. Gives the name of one.
std::string hide_lines_of_holes(std::string& text) {
  std::string name;
  for (const std::string_view line : lines_of(text)) {
    const std::string_view hole = trim(line);
    if (!is_hole(hole)) continue;
    name = cause_of(scalar(Value::Type::kUnknown, std::string(hole)));
    std::ranges::copy(std::string_view("#  "), text.begin() + (hole.data() - text.data()));
  }
  return name;
}

Value decode_one(const Value& string, std::string_view text) {
  const std::size_t begin = text.data() - string.text.data();
  auto whole = std::make_shared<Decoded>(Decoded{string, begin, std::string(text)});
  std::string gap = string.gap;
  try {
    whole->doc = parse_yaml(text, "");
  } catch (const Error&) {
    gap = hide_lines_of_holes(whole->text);
    whole->doc = parse_yaml(whole->text, "");
  }
  Value made = value_in(whole->doc, whole, spots_of_lines(string, begin, text));
  if (!gap.empty() && !made.is_map() && !made.is_list()) return unknown(gap);
  made.gap = gap;
  made.digest = string.digest;
  return made;
}

}  // namespace

const Piece* piece_at(const Value& string, std::size_t at) {
  if (!string.pieces) return nullptr;
  const auto next = std::ranges::upper_bound(*string.pieces, at, {}, &Piece::at);
  if (next == string.pieces->begin()) return nullptr;
  const Piece& piece = *std::prev(next);
  return at - piece.at < piece.run.node->text.size() ? &piece : nullptr;
}

std::vector<Value> decode_all(const Value& string) {
  if (string.encoded) return {*string.encoded};
  if (string.is_null()) return {};
  if (string.members || is_hole(trim(string.text))) return {unknown_from({&string, 1})};
  std::vector<Value> documents;
  for (const DocumentText& document : split_documents(string.text)) {
    try {
      Value one = decode_one(string, document.text);
      if (!one.is_null()) documents.push_back(std::move(one));
    } catch (const Error&) {
      documents.push_back({.type = string.is_known() ? Value::Type::kError : Value::Type::kUnknown,
                           .text = std::string(document.text),
                           .gap = string.is_known() ? kBrokenYaml : cause_of(string)});
    }
  }
  return documents;
}

Value decode(const Value& string) {
  std::vector<Value> documents = decode_all(string);
  return documents.empty() ? Value() : std::move(documents.front());
}

}  // namespace snug::tf
