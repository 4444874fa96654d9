#include "history/prometheus/read_path.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "history/prometheus/halving.h"
#include "history/prometheus/history.h"

namespace snug {
namespace {

constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max() / kDay;
constexpr Seconds kAssumedSpacing = 30;

struct Registration {
  std::string_view name;
  std::string_view description;
  decltype(&read_by_query) read;
  std::int64_t samples_per_selector;  // In one request.
  Seconds longest = kUnlimited;
};

// The best first. A range query may have 11,000 steps, which is just over 7 days of minutes.
constexpr Registration kPaths[] = {
    {"stream", "streamed remote read", read_by_stream, kUnlimited},
    {"samples", "sample remote read", read_by_samples, 100'000},
    {"export", "the export API", read_by_export, 5'000'000},
    {"query", "the query API", read_by_query, 100'000, 7 * kDay},
};

void lower_to(std::atomic<std::int64_t>& shared, std::int64_t value) {
  for (std::int64_t known = shared; value < known && !shared.compare_exchange_weak(known, value);) {
  }
}

class SpacingWatch : public SeriesSink {
 public:
  SpacingWatch(SeriesSink& sink, std::atomic<Seconds>& closest) : sink_(sink), closest_(closest) {}

  bool begin_series(std::size_t selector, const Labels& labels) override {
    return sink_.begin_series(selector, labels);
  }
  void add(std::span<const Sample> samples) override {
    if (const auto spacing = spacing_of(samples)) lower_to(closest_, *spacing);
    sink_.add(samples);
  }

 private:
  SeriesSink& sink_;
  std::atomic<Seconds>& closest_;
};

}  // namespace

std::vector<std::string> read_path_names() {
  std::vector<std::string> names;
  for (const Registration& path : kPaths) names.emplace_back(path.name);
  return names;
}

void throw_if_not_offered(const HttpError& error) {
  // The query API has answered by now, so a refusal is about this path alone.
  const int status = error.status();
  if (hit_a_limit(error) || status == 401 || status == 429) return;
  if (status == 501 || (status >= 300 && status < 500)) {
    throw PathUnavailable("it answered HTTP " + std::to_string(status));
  }
}

std::optional<Seconds> spacing_of(std::span<const Sample> samples) {
  if (samples.size() < 10) return std::nullopt;
  const Seconds span = samples.back().ms / 1000 - samples.front().ms / 1000;
  return std::clamp<Seconds>(span / (std::ssize(samples) - 1), 1, kMinute);
}

SampleReader::SampleReader(const PrometheusApi& api, std::string_view wanted)
    : api_(api),
      wanted_(wanted),
      closest_spacing_(kUnlimited),
      series_seconds_allowed_(kUnlimited) {
  if (wanted != "auto" && !has(read_path_names(), wanted)) {
    throw Error(fmt::format("there is no read path '{}'", excerpt(wanted)),
                choose_from(wanted, read_path_names()));
  }
}

std::size_t SampleReader::next_path(std::size_t index) const {
  for (; index < std::size(kPaths); ++index) {
    const std::string_view name = kPaths[index].name;
    if (wanted_ == "auto" ? has(api_.backend().read_paths, name) : wanted_ == name) break;
  }
  return index;
}

void SampleReader::read(const Read& wanted, SeriesSink& sink) {
  Read read = wanted;
  for (SeriesSelector& selector : read.selectors) selector = api_.narrowed(std::move(selector));
  while (true) {
    std::size_t ruled_out = ruled_out_;
    const std::size_t path = next_path(ruled_out);
    try {
      return read_slices(path, read, sink);
    } catch (const PathUnavailable& reason) {
      if (next_path(path + 1) == std::size(kPaths)) {
        throw Error(fmt::format("{} does not offer {}: {}", api_.describe(),
                                kPaths[path].description, reason.what()),
                    "Leave out --read-path, and snug picks one that works");
      }
      ruled_out_.compare_exchange_strong(ruled_out, path + 1);
    }
  }
}

void SampleReader::read_slices(std::size_t path, const Read& read, SeriesSink& sink) {
  const Registration& way = kPaths[path];
  const auto series = static_cast<std::int64_t>(std::max<std::size_t>(read.series_at_once, 1));
  SpacingWatch watch(sink, closest_spacing_);
  const AskForPart ask = [&](const std::vector<SeriesSelector>& selectors, Window part) {
    const Read slice{selectors, part, read.series_at_once, read.window};
    way.read == read_by_stream ? marked_stream_(api_, slice, watch) : way.read(api_, slice, watch);
  };
  for (Timestamp from = read.window.start; from < read.window.end;) {
    const Seconds spacing = closest_spacing_ <= kMinute ? closest_spacing_.load() : kAssumedSpacing;
    const auto allowed =
        std::min(way.samples_per_selector * spacing, series_seconds_allowed_.load());
    const Seconds length = std::clamp(allowed / series, kShortestRequest,
                                      std::min(way.longest, api_.backend().longest_read));
    const Window slice{from, std::min(from + length, read.window.end)};
    const Seconds passed = ask_in_parts(read.selectors, slice, length, HalveFirst::kTime, ask);
    // Only what cured a refusal is kept: a store that is down must not slow the other reads.
    if (passed < length) lower_to(series_seconds_allowed_, passed * series);
    from = slice.end;
  }
}

std::string_view SampleReader::description() const {
  return kPaths[next_path(ruled_out_)].description;
}

}  // namespace snug
