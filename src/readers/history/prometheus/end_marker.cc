#include "history/prometheus/read_path.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

namespace snug {
namespace {

constexpr int kMaxReads = 3;
// Wide enough for the other server of an HA pair, whose samples have other times.
constexpr Seconds kMarkerReach = 10 * kMinute;

struct Marker {
  SeriesSelector selector;
  Window window;
};

// Picks the series with the latest sample, which retention will take last.
class MarkerFinder : public SeriesSink {
 public:
  explicit MarkerFinder(const Read& read) : read_(read) {}

  bool begin_series(std::size_t selector, const Labels& labels) override {
    selector_ = selector;
    pod_ = labels["pod"];
    return true;
  }

  void add(std::span<const Sample> samples) override {
    if (samples.empty()) return;
    const Timestamp at = std::min(samples.back().ms / 1000, read_.window.end);
    if (found && at + kMarkerReach <= found->window.end) return;
    found = {read_.selectors[selector_], {at - kMarkerReach, at + kMarkerReach}};
    if (!pod_.empty()) found->selector.matchers.push_back({"pod", {pod_}});
  }

  std::optional<Marker> found;

 private:
  const Read& read_;
  std::size_t selector_ = 0;
  std::string pod_;
};

// Passes on all but the marker's series.
class MarkerFilter : public SeriesSink {
 public:
  MarkerFilter(SeriesSink& sink, std::size_t marker) : sink_(sink), marker_(marker) {}

  bool begin_series(std::size_t selector, const Labels& labels) override {
    ends_with_marker = selector == marker_;
    return !ends_with_marker && sink_.begin_series(selector, labels);
  }
  void add(std::span<const Sample> samples) override { sink_.add(samples); }

  bool ends_with_marker = false;

 private:
  SeriesSink& sink_;
  std::size_t marker_;
};

class MarkedPath {
 public:
  void read(const PrometheusApi& api, const Read& read, SeriesSink& sink) {
    const std::optional<Marker> marker = marker_for(api, read);
    // An empty stream may be a cut one too. The query API's "nothing" is a whole document.
    if (!marker) return read_by_query(api, read, sink);
    Read marked = read;
    marked.selectors.push_back(marker->selector);
    marked.last_window = marker->window;
    read_until_whole([&] {
      MarkerFilter filter(sink, read.selectors.size());
      read_by_stream(api, marked, filter);
      return filter.ends_with_marker;
    });
  }

 private:
  // The first that is found serves all requests.
  std::optional<Marker> marker_for(const PrometheusApi& api, const Read& read) {
    Read probe = read;
    for (const Timestamp start : {read.window.end - kMarkerReach, read.window.start}) {
      if (const std::lock_guard lock(mutex_); marker_) return marker_;
      probe.window.start = start;
      MarkerFinder finder(probe);
      read_by_stream(api, probe, finder);
      if (const std::lock_guard lock(mutex_); !marker_) marker_ = std::move(finder.found);
    }
    const std::lock_guard lock(mutex_);
    return marker_;
  }

  std::mutex mutex_;
  std::optional<Marker> marker_;
};

}  // namespace

void read_until_whole(const std::function<bool()>& read) {
  for (int i = 0; i < kMaxReads; ++i) {
    if (read()) return;
  }
  throw PathUnavailable("its replies end early");
}

ReadPath with_end_marker() {
  return std::bind_front(&MarkedPath::read, std::make_shared<MarkedPath>());
}

}  // namespace snug
