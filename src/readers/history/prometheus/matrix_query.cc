#include "history/prometheus/matrix_query.h"

#include <algorithm>

#include "history/prometheus/matrix_reply.h"

namespace snug {

void ask_for_samples(const PrometheusApi& api, const std::string& path, QueryParameters parameters,
                     const std::function<void(const Doc&, std::span<Sample>)>& on_series) {
  for (const auto& own : api.backend().for_raw_samples) {
    const auto overrides = [&](const auto& given) { return given.first == own.first; };
    if (std::ranges::none_of(parameters, overrides)) parameters.push_back(own);
  }
  thread_local MatrixReply reply;  // Its buffers are large, and serve the next query too.
  api.fetch(path, parameters, reply);
  api.require_whole(reply.envelope());
  const Doc& data = reply.envelope()["data"];
  const bool is_empty = data["result"].is_list() && data["result"].children().empty();
  if (data["resultType"].text() != "matrix" && !is_empty) {
    throw Error(api.describe() + " answered a query with something other than samples",
                "Check the server and any proxy in front of it, and try again");
  }
  for (const Doc& series : data["result"]) {
    const std::span<Sample> samples = reply.samples_of(series);
    if (!samples.empty()) on_series(series["metric"], samples);
  }
}

}  // namespace snug
