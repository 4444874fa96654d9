#include "history/prometheus/halving.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace snug {
namespace {

bool says(const HttpError& error, std::initializer_list<std::string_view> signs) {
  const std::string cause = lower(error.cause());
  return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(cause, sign); });
}

bool request_is_too_long(const HttpError& error) {
  return has(std::array{413, 414, 431}, error.status());
}

HalveFirst what_to_halve(const HttpError& error, HalveFirst otherwise) {
  if (request_is_too_long(error) || says(error, {"maximum number of series", "series limit",
                                                 "timeseries exceeds", "many time series"})) {
    return HalveFirst::kSeries;
  }
  return says(error, {"query length"}) ? HalveFirst::kTime : otherwise;
}

// Shares out each selector's longest list of names. Empty if none has two.
std::vector<std::vector<SeriesSelector>> halve_names(const std::vector<SeriesSelector>& selectors) {
  std::vector<std::vector<SeriesSelector>> halves(2, selectors);
  const auto choices = [](const Matcher& one) { return one.negated ? 0 : one.values.size(); };
  bool halved = false;
  for (std::size_t i = 0; i < selectors.size(); ++i) {
    const std::vector<Matcher>& matchers = selectors[i].matchers;
    const auto longest = std::ranges::max_element(matchers, {}, choices);
    if (longest == matchers.end() || choices(*longest) < 2) continue;
    const auto middle = longest->values.begin() + std::ssize(longest->values) / 2;
    const auto place = static_cast<std::size_t>(longest - matchers.begin());
    halves[0][i].matchers[place].values.assign(longest->values.begin(), middle);
    halves[1][i].matchers[place].values.assign(middle, longest->values.end());
    halved = true;
  }
  if (!halved) halves.clear();
  return halves;
}

}  // namespace

bool hit_a_limit(const HttpError& error) {
  // 422 is a sound query that could not be run, and 504 one that a gateway gave up on.
  if (request_is_too_long(error) || error.status() == 422 || error.status() == 504) return true;
  return has(std::array{200, 400, 500, 503}, error.status()) &&
         says(error, {"too many", "too large", "limit", "exceed", "exhausted", "larger than max",
                      "timed out", "-search.max"});
}

Seconds ask_in_parts(const std::vector<SeriesSelector>& selectors, Window window, Seconds length,
                     HalveFirst first, const AskForPart& ask) {
  for (Timestamp from = window.start;;) {
    const Timestamp to = from + std::min(length, window.end - from);
    try {
      ask(selectors, {from, to});
      if (to == window.end) return length;
      from = to;
    } catch (const HttpError& error) {
      if (!hit_a_limit(error)) throw;
      const bool can_shorten = to - from > kShortestRequest;
      if (!can_shorten || what_to_halve(error, first) == HalveFirst::kSeries) {
        const auto halves = halve_names(selectors);
        for (const auto& half : halves) {
          length = ask_in_parts(half, {from, window.end}, length, first, ask);
        }
        if (!halves.empty()) return length;
      }
      if (!can_shorten) throw;
      length = (to - from + 1) / 2;
    }
  }
}

}  // namespace snug
