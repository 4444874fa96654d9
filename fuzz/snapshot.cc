// The input is what a snapshot holds. It is packed here, so that it gets past the checksum.

#include "cluster/snapshot/snapshot.h"

#include <zstd.h>

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "targets.h"

namespace snug::fuzz {
namespace {

std::optional<Snapshot> opened(std::string_view frame) {
  static const std::string header = encode_snapshot({}).substr(0, 16);
  try {
    return decode_snapshot(header + std::string(frame), "the input");
  } catch (const Error& error) {
    promise(contains(error.what(), "the input is damaged"),
            "an error names the file and its cause");
    return std::nullopt;
  }
}

void check_histogram(const Histogram& histogram) {
  Distribution values;
  values.add(histogram, 0);
  promise(std::isfinite(values.mean()) && values.quantile(0.5) <= values.quantile(1),
          "a histogram gives figures");
}

}  // namespace

void snapshot_file(std::string_view input) {
  opened(input);
  std::string frame(ZSTD_compressBound(input.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), input.data(), input.size(), 1));
  const std::optional<Snapshot> read = opened(frame);
  if (!read) return;
  for (const auto& [key, entry] : read->history.summaries) {
    const SummaryPointer summary = entry.load();
    for (const Day& day : summary->days) {
      for (const Histogram* one : {&day.usage.cpu.levels, &day.usage.memory.levels})
        check_histogram(*one);
    }
  }
  const std::string saved = encode_snapshot(*read);
  promise(encode_snapshot(decode_snapshot(saved, "its copy")) == saved,
          "what was opened can be saved and opened again, unchanged");
}

}  // namespace snug::fuzz
