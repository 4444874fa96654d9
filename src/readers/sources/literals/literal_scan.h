#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kube/resources.h"

// What may be a number of a container, in a text of any language. These are guesses, for a probe to
// test. Positions are in bytes.
namespace snug {

// "500m", "2" or "1.5Gi", without any quotes.
struct Literal {
  std::size_t begin = 0;
  std::string number;
  std::string suffix;
  bool is_quoted = false;
  bool is_hinted = false;   // It has a suffix, or words around it speak of resources.
  bool is_default = false;  // Of a variable: `${CPU:=500m}`.

  std::size_t end() const { return begin + number.size() + suffix.size(); }
};

// `cpu: 500m`, `"memory": limit` or `cpuLimit = 2`.
struct LiteralEntry {
  std::size_t begin = 0;
  std::size_t value_begin = 0;
  std::size_t end = 0;
  std::string key;
  std::string parent;  // The key of the map that holds it.
  // Where that key's line starts, if both have lines of their own.
  std::optional<std::size_t> parent_line;
  bool has_own_line = false;
  std::optional<std::size_t> literal;  // The index of its value, if that is just a literal.

  // By its names.
  bool is_limit_of(Resource which) const;
};

struct ScannedText {
  std::vector<Literal> literals;
  std::vector<LiteralEntry> entries;  // Those whose keys speak of resources.
};

// Comments are passed over.
ScannedText scan_literals(std::string_view text);

}  // namespace snug
