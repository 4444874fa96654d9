#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "history/prometheus/api.h"

namespace snug {

struct Read {
  std::vector<SeriesSelector> selectors;
  Window window;
  std::size_t series_at_once = 1;     // Roughly how many of one selector's series run side by side.
  std::optional<Window> whole;        // When `window` is a slice of a longer read.
  std::optional<Window> last_window;  // For remote read: the last selector's own window.
};

// Thrown by a path that this server does not offer, so that the next is tried.
class PathUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One way to get samples out of a server. Every path gives the same summary. It is called from
// several threads at once, for as much as both ends hold with ease.
using ReadPath = std::function<void(const PrometheusApi&, const Read&, SeriesSink&)>;

void read_by_stream(const PrometheusApi& api, const Read& read, SeriesSink& sink);
void read_by_samples(const PrometheusApi& api, const Read& read, SeriesSink& sink);
void read_by_export(const PrometheusApi& api, const Read& read, SeriesSink& sink);
void read_by_query(const PrometheusApi& api, const Read& read, SeriesSink& sink);

// Repeats a read until it says that its reply was whole. Throws PathUnavailable after a few.
void read_until_whole(const std::function<bool()>& read);

// A streamed remote read does not say where it ends, so one that a proxy ends between two frames
// looks whole. Queries are answered in order, so this ends each request with a small query whose
// answer is known not to be empty. A reply without that answer is read again.
ReadPath with_end_marker();

// Throws PathUnavailable if the error means that the server has no such endpoint.
void throw_if_not_offered(const HttpError& error);

// The mean time between samples, if there are enough to tell.
std::optional<Seconds> spacing_of(std::span<const Sample> samples);

// Reads by the best path that the server offers, or by the one that the user named. It cuts a read
// by time, and learns from the replies how long a slice may be. Safe from any thread.
class SampleReader {
 public:
  SampleReader(const PrometheusApi& api, std::string_view wanted);

  void read(const Read& wanted, SeriesSink& sink);
  // "streamed remote read".
  std::string_view description() const;

 private:
  // The first path from `index` on that is worth a try, or else the number of paths.
  std::size_t next_path(std::size_t index) const;
  void read_slices(std::size_t path, const Read& read, SeriesSink& sink);

  const PrometheusApi& api_;
  std::string wanted_;
  ReadPath marked_stream_ = with_end_marker();
  std::atomic<std::size_t> ruled_out_ = 0;
  std::atomic<Seconds> closest_spacing_;
  std::atomic<std::int64_t> series_seconds_allowed_;  // In one request, by the server's limits.
};

}  // namespace snug
