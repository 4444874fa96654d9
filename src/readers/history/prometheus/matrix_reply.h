#pragma once

#include <string>
#include <vector>

#include <functional>
#include <span>
#include "base/http/http.h"
#include "history/prometheus/api.h"
#include "history/prometheus/series.h"

namespace snug {

// Sends a query whose answer is series of samples. `on_series` gets the labels and samples of each
// that has any. Throws Error.
void ask_for_samples(const PrometheusApi& api, const std::string& path, QueryParameters parameters,
                     const std::function<void(const Doc&, std::span<Sample>)>& on_series);

// Takes the query API's JSON as it arrives. Nearly all of it is [time,"value"] pairs, which become
// samples at once; the little that is left goes to the JSON parser. Throws DamagedReply.
class MatrixReply : public Receiver {
 public:
  void begin(std::string_view content_type) override;
  void receive(std::string_view bytes) override;
  void finish() override;

  // The reply without its pairs.
  const Doc& envelope() const { return envelope_; }
  // Of an item of the envelope's `data.result`.
  std::span<Sample> samples_of(const Doc& series);

 private:
  // Each gives the bytes that it left.
  std::string_view read(std::string_view bytes);
  std::string_view read_outline(std::string_view bytes);
  std::string_view read_pairs(std::string_view bytes);

  std::string pending_;  // The start of a pair.
  // The JSON so far, with an index into `ends_` for each list of pairs.
  std::string outline_;
  int depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  bool in_pairs_ = false;
  std::vector<Sample> samples_;
  std::vector<std::size_t> ends_;
  Doc envelope_;
};

}  // namespace snug
