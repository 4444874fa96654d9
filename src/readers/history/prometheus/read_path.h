#pragma once

#include <atomic>
#include <memory>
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

// One way to get samples out of a server. Every path gives the same summary.
class ReadPath {
 public:
  virtual ~ReadPath() = default;
  // Called from several threads at once, for as much as both ends hold with ease.
  virtual void read(const PrometheusApi& api, const Read& read, SeriesSink& sink) = 0;
};

std::unique_ptr<ReadPath> make_stream_path();
std::unique_ptr<ReadPath> make_samples_path();
std::unique_ptr<ReadPath> make_export_path();
std::unique_ptr<ReadPath> make_query_path();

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
  std::vector<std::unique_ptr<ReadPath>> paths_;
  std::atomic<std::size_t> ruled_out_ = 0;
  std::atomic<Seconds> closest_spacing_;
  std::atomic<std::int64_t> series_seconds_allowed_;  // In one request, by the server's limits.
};

}  // namespace snug
