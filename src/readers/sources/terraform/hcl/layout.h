#pragma once

#include <string>
#include <vector>

#include "sources/terraform/hcl/syntax.h"

namespace snug::hcl {

// New text in place of some bytes.
struct Splice {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;

  auto operator<=>(const Splice&) const = default;
};

std::size_t line_start(std::string_view text, std::size_t place);
// Just past the line's "\n".
std::size_t line_end(std::string_view text, std::size_t place);
std::string indentation_at(std::string_view text, std::size_t place);

// Equal splices count as one. Throws Error if others overlap.
std::string spliced(const File& file, std::vector<Splice> splices);

// The same for a file of HCL. Around each splice, the `=` and the comments that stood in a column
// do so again, as `terraform fmt` has them. Throws Error if the result does not parse.
std::string spliced_and_aligned(const File& file, std::vector<Splice> splices);

}  // namespace snug::hcl
