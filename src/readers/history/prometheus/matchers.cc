#include "history/prometheus/matchers.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace snug {
namespace {

class MatcherParser {
 public:
  explicit MatcherParser(std::string_view text) : whole_(text), rest_(without_braces(text)) {}

  std::vector<Matcher> parse() {
    std::vector<Matcher> matchers{matcher()};
    while (take(",")) matchers.push_back(matcher());
    if (!rest_.empty()) throw error("needs a comma between its matchers");
    return matchers;
  }

 private:
  Error error(const std::string& problem) const {
    return {"--prometheus-selector '" + excerpt(whole_) + "' " + problem,
            "Write it like cluster=prod, or 'cluster=\"prod\",region=~\"eu-.*\"'"};
  }

  bool take(std::string_view sign) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_ = trim(rest_.substr(sign.size()));
    return true;
  }

  std::string take_until(std::size_t end) {
    std::string taken(rest_.substr(0, end));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool at_quote() const { return rest_.starts_with('"') || rest_.starts_with('\''); }

  Matcher matcher() {
    rest_ = trim(rest_);
    Matcher made{at_quote() ? quoted() : take_until(bare_label_length(rest_))};
    if (made.label.empty() || is_digits(made.label.substr(0, 1)) || made.label == "__name__") {
      throw error("needs a label's name at the start of each matcher");
    }
    if (take("=~")) {
      made.is_users_pattern = true;
    } else if (take("!~")) {
      made.is_users_pattern = made.negated = true;
    } else if (take("!=")) {
      made.negated = true;
    } else if (!take("==") && !take("=")) {
      throw error("needs =, !=, =~ or !~ after " + excerpt(made.label));
    }
    made.values = {at_quote() ? quoted() : bare()};
    return made;
  }

  std::string bare() {
    std::string value(trim(take_until(rest_.find(','))));
    // An unset shell variable must not select the series that lack the label.
    if (value.empty()) throw error("has a matcher with no value");
    return value;
  }

  std::string quoted() {
    const char quote = rest_.front();
    std::string value;
    for (std::size_t at = 1; at < rest_.size(); ++at) {
      if (rest_[at] == quote) {
        rest_.remove_prefix(at + 1);
        return value;
      }
      const bool escapes = rest_[at] == '\\' && at + 1 < rest_.size() &&
                           (rest_[at + 1] == quote || rest_[at + 1] == '\\');
      value += rest_[escapes ? ++at : at];
    }
    throw error("has a quote that is not closed");
  }

  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

std::size_t bare_label_length(std::string_view text) {
  const auto* end = std::ranges::find_if(text, [](char c) {
    return !is_classic_label({&c, 1}) && !contains("./-", {&c, 1});
  });
  return end - text.begin();
}

std::string_view without_braces(std::string_view text) {
  text = trim(text);
  if (text.starts_with('{') && text.ends_with('}')) text = trim(text.substr(1, text.size() - 2));
  if (text.ends_with(',')) text.remove_suffix(1);
  return text;
}

std::vector<Matcher> parse_matchers(std::string_view text) { return MatcherParser(text).parse(); }

}  // namespace snug
