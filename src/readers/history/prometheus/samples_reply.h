#pragma once

#include <string>

#include "base/http/http.h"
#include "history/prometheus/series.h"

namespace snug {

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

}  // namespace snug
