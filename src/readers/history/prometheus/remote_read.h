#pragma once

#include <string>
#include <vector>

#include "base/http/http.h"
#include "history/prometheus/series.h"

namespace snug {

// Of a TimeSeries or a ChunkedSeries. Throws protozero::exception.
Labels labels_of_series(std::string_view message);

// Decodes a remote read of samples: one snappy block that holds a ReadResponse. Throws
// DamagedReply, or PathUnavailable for a reply of another form.
class SamplesReply : public Receiver {
 public:
  SamplesReply(SeriesSink& sink, std::size_t selector_count)
      : sink_(sink), selector_count_(selector_count) {}

  void begin(std::string_view content_type) override;
  void receive(std::string_view bytes) override;
  void finish() override;

 private:
  SeriesSink& sink_;
  std::size_t selector_count_;
  std::string compressed_;
};

// The Castagnoli checksum, which ends a frame's head.
std::uint32_t crc32c(std::string_view bytes);

// Decodes a streamed remote read as it arrives. Each frame is a length, a checksum and a
// ChunkedReadResponse. Throws DamagedReply, or PathUnavailable for a reply of another form.
class FrameReceiver : public Receiver {
 public:
  FrameReceiver(SeriesSink& sink, std::size_t selector_count)
      : sink_(sink), selector_count_(selector_count) {}

  void begin(std::string_view content_type) override;
  void receive(std::string_view bytes) override;
  void finish() override;

 private:
  // Gives the bytes that were used: those of all whole frames.
  std::size_t read_frames(std::string_view bytes);
  void read_response(std::string_view message);
  void read_series(std::string_view message, std::size_t selector);

  SeriesSink& sink_;
  std::size_t selector_count_;
  std::string pending_;
  std::vector<Sample> samples_;
};

}  // namespace snug
