#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/http.h"
#include "usage/prometheus/series.h"

namespace snug {

// Decodes VictoriaMetrics' export as it arrives: a line of JSON for each piece of a series. Throws
// DamagedReply, or PathUnavailable for a reply of another form.
class ExportReply : public Receiver {
 public:
  ExportReply(SeriesSink& sink, std::size_t selector);
  ~ExportReply() override;

  void begin(std::string_view content_type) override;
  void receive(std::string_view bytes) override;
  void finish() override;

 private:
  struct Parser;

  void read_line();

  SeriesSink& sink_;
  std::size_t selector_;
  std::unique_ptr<Parser> parser_;
  std::string line_;
  std::vector<Sample> samples_;
};

}  // namespace snug
