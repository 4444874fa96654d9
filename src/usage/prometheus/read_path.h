#pragma once

#include <atomic>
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

// Thrown by a path that this server does not offer, so that the next is tried.
class PathUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One way to get raw samples out of a server. Every path gives the same samples.
class ReadPath {
 public:
  virtual ~ReadPath() = default;
  // Called from several threads at once.
  virtual void read(const PrometheusApi& api, const Read& read, SeriesSink& sink) = 0;
};

std::unique_ptr<ReadPath> make_stream_path();
std::unique_ptr<ReadPath> make_query_path();

// Reads by the best path that the server offers, or by the one that the user named.
class SampleReader {
 public:
  SampleReader(const PrometheusApi& api, std::string_view wanted);

  void read(const Read& wanted, SeriesSink& sink);
  // "streamed remote read".
  std::string_view description() const;

 private:
  struct Choice {
    std::string_view description;
    std::unique_ptr<ReadPath> path;
  };
  const PrometheusApi& api_;
  std::vector<Choice> choices_;
  std::atomic<std::size_t> current_ = 0;
};

}  // namespace snug
