#pragma once

#include <string_view>
#include <vector>

#include "history/prometheus/series.h"

namespace snug {

// PromQL's label matchers, as in `{cluster="prod",region=~"eu-.*"}`. The braces and the quotes may
// be left out, also around a name such as k8s.cluster.name. Throws Error.
std::vector<Matcher> parse_matchers(std::string_view text);

// How much of the text's start can be a label's name without quotes.
std::size_t bare_label_length(std::string_view text);

// What stands between the braces, if there are any, less a comma at the end.
std::string_view without_braces(std::string_view text);

}  // namespace snug
