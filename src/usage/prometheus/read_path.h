#pragma once

#include <atomic>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "usage/prometheus/api.h"

namespace snug {

struct Read {
  std::vector<SeriesSelector> selectors;
  Window window;
  std::size_t series_at_once = 1;  // Roughly how many of one selector's series run side by side.
};

// As much of a Read as both ends hold with ease.
struct ReadSlice {
  const std::vector<SeriesSelector>& selectors;
  Window window;
  Window whole;
};

// Thrown by a path that this server does not offer, so that the next is tried.
class PathUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The ways to get samples out of a server. Each is called from several threads at once.
void read_by_stream(const PrometheusApi& api, const ReadSlice& slice, SeriesSink& sink);
void read_by_samples(const PrometheusApi& api, const ReadSlice& slice, SeriesSink& sink);
void read_by_export(const PrometheusApi& api, const ReadSlice& slice, SeriesSink& sink);
void read_by_query(const PrometheusApi& api, const ReadSlice& slice, SeriesSink& sink);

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
  std::atomic<std::size_t> ruled_out_ = 0;
  std::atomic<Seconds> closest_spacing_;
  std::atomic<std::int64_t> series_seconds_allowed_;  // In one request, by the server's limits.
};

}  // namespace snug
