#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "kube/labels.h"

namespace snug {

constexpr std::int64_t kMinuteMs = kMinute * 1000;

struct Sample {
  std::int64_t ms;
  double value;
};

// The label has one of these values; "" stands for its absence.
struct Matcher {
  std::string label;
  std::vector<std::string> values;
  bool negated = false;
  bool is_users_pattern = false;  // The one value is a regular expression already.

  bool is_pattern() const { return is_users_pattern || values.size() != 1; }
  // The one value, or a pattern that matches exactly the values.
  std::string operand() const;
};

// How a query spells a label's name that has other characters than letters, digits and `_`.
enum class LabelSyntax : std::uint8_t {
  kQuoted,   // "k8s.pod.name", since Prometheus 3.
  kEscaped,  // k8s\.pod\.name, in every version of VictoriaMetrics.
};

bool is_classic_label(std::string_view name);
std::string spell_label(std::string_view name, LabelSyntax syntax);

struct SeriesSelector {
  std::string metric;
  std::vector<Matcher> matchers;

  std::string promql(LabelSyntax syntax = LabelSyntax::kQuoted) const;
};

// Takes raw samples. A series may come in pieces, oldest first, and after a retry may come again.
class SeriesSink {
 public:
  virtual ~SeriesSink() = default;
  // `selector` is the index of the one that found it. False if the series is not wanted.
  virtual bool begin_series(std::size_t selector, const Labels& labels) = 0;
  virtual void add(std::span<const Sample> samples) = 0;
};

}  // namespace snug
