#include "usage/prometheus/series.h"

#include "base/json.h"
#include "base/text.h"

namespace snug {

std::string Matcher::operand() const {
  if (values.size() == 1) return values.front();
  std::string pattern;
  for (const std::string& value : values) {
    for (const char c : value) {
      if (contains(R"(\.+*?()|[]{}^$)", {&c, 1})) pattern += '\\';
      pattern += c;
    }
    if (&value != &values.back()) pattern += '|';
  }
  return pattern;
}

std::string SeriesSelector::promql() const {
  std::vector<std::string> parts;
  parts.reserve(matchers.size());
  for (const Matcher& matcher : matchers) {
    // A JSON string is a valid PromQL string.
    const std::string quoted = to_json(matcher.operand(), JsonStyle::kCompact);
    const char* equals = matcher.negated ? "!=" : "=";
    const char* matches = matcher.negated ? "!~" : "=~";
    parts.push_back(matcher.label + (matcher.is_pattern() ? matches : equals) + quoted);
  }
  return parts.empty() ? metric : metric + "{" + join(parts, ",") + "}";
}

}  // namespace snug
