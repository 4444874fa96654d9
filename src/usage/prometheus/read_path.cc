#include "usage/prometheus/read_path.h"

#include <fmt/format.h>

#include "base/text.h"
#include "usage/prometheus/history.h"

namespace snug {
namespace {

struct Registration {
  std::string_view name;
  std::string_view description;
  std::unique_ptr<ReadPath> (*make)();
};

// The best first.
constexpr Registration kPaths[] = {
    {"stream", "streamed remote read", make_stream_path},
    {"query", "the query API", make_query_path},
};

}  // namespace

std::vector<std::string> read_path_names() {
  std::vector<std::string> names;
  for (const Registration& path : kPaths) names.emplace_back(path.name);
  return names;
}

SampleReader::SampleReader(const PrometheusApi& api, std::string_view wanted) : api_(api) {
  for (const Registration& path : kPaths) {
    if (wanted == "auto" || wanted == path.name)
      choices_.push_back({path.description, path.make()});
  }
  if (choices_.empty()) {
    throw Error(fmt::format("there is no read path '{}'", excerpt(wanted)),
                choose_from(wanted, read_path_names()));
  }
}

void SampleReader::read(const Read& wanted, SeriesSink& sink) {
  Read read = wanted;
  for (SeriesSelector& selector : read.selectors) selector = api_.narrowed(std::move(selector));
  while (true) {
    std::size_t tried = current_;
    try {
      choices_[tried].path->read(api_, read, sink);
      return;
    } catch (const PathUnavailable& reason) {
      if (tried + 1 == choices_.size()) {
        throw Error(fmt::format("{} does not offer {}: {}", api_.describe(),
                                choices_[tried].description, reason.what()),
                    "Leave out --read-path, and snug picks one that works");
      }
      current_.compare_exchange_strong(tried, tried + 1);
    }
  }
}

std::string_view SampleReader::description() const { return choices_[current_].description; }

}  // namespace snug
