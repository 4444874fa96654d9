#pragma once

#include <set>
#include <string>
#include <string_view>

namespace snug {

// The values that templates seem to read, written "a.b.c". They are guesses, for a probe to test.
struct TemplateHints {
  std::set<std::string> rooted;  // From the root of the values. A "*" is each item of a `range`.
  std::set<std::string> loose;   // From a value that is not known, such as a helper's argument.
};

// `prefix` is where the chart's values lie among its parents': "" or "redis.".
void read_hints(std::string_view text, const std::string& prefix, TemplateHints& hints);

}  // namespace snug
