#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/http/http.h"
#include "history/prometheus/series.h"

namespace snug {

// Decodes VictoriaMetrics' export as it arrives: a line of JSON for each piece of a series. Throws
// DamagedReply, or PathUnavailable for a reply of another form.
class ExportReply : public Receiver {
 public:
  ExportReply(SeriesSink& sink, std::size_t selector, Window counted);
  ~ExportReply() override;

  // The samples that count_over_time would find in the counted window.
  std::int64_t count() const { return count_; }

  void begin(std::string_view content_type) override;
  void receive(std::string_view bytes) override;
  void finish() override;

 private:
  struct Parser;

  void read_line();

  SeriesSink& sink_;
  std::size_t selector_;
  Window counted_;
  std::int64_t count_ = 0;
  std::unique_ptr<Parser> parser_;
  std::string line_;
  std::vector<Sample> samples_;
};

}  // namespace snug
