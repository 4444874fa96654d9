#include "history/prometheus/series.h"

#include <algorithm>
#include <cctype>

#include "base/json.h"
#include "base/text.h"

namespace snug {

namespace {

bool is_classic(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

}  // namespace

bool is_classic_label(std::string_view name) { return std::ranges::all_of(name, is_classic); }

std::string spell_label(std::string_view name, LabelSyntax syntax) {
  if (is_classic_label(name)) return std::string(name);
  if (syntax == LabelSyntax::kQuoted) return compact(name);
  std::string escaped;
  for (const char c : name) {
    if (!is_classic(c) && std::isprint(static_cast<unsigned char>(c)) != 0) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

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

std::string SeriesSelector::promql(LabelSyntax syntax) const {
  std::vector<std::string> parts;
  for (const Matcher& matcher : matchers) {
    // A JSON string is a valid PromQL string.
    const std::string quoted = compact(matcher.operand());
    const char* equals = matcher.negated ? "!=" : "=";
    const char* matches = matcher.negated ? "!~" : "=~";
    parts.push_back(spell_label(matcher.label, syntax) + (matcher.is_pattern() ? matches : equals) +
                    quoted);
  }
  return parts.empty() ? metric : metric + "{" + join(parts, ",") + "}";
}

}  // namespace snug
