#include "history/summary.h"
#include <algorithm>

namespace snug {

const Summary* History::find(const ContainerKey& key) const {
  auto found = summaries.find(key);
  if (found == summaries.end()) {
    found = summaries.find({{key.workload.ns, key.workload.name, ""}, key.container});
  }
  return found == summaries.end() ? nullptr : &found->second;
}

std::optional<Window> data_span(const History& history, std::span<const Summary* const> summaries) {
  const Window whole = history.window;
  Window span{whole.end, whole.start};
  for (const Summary* summary : summaries) {
    if (summary == nullptr || summary->periods.empty()) continue;
    span = {std::min(span.start, summary->origin),
            std::max(span.end, summary->periods.back().end())};
  }
  if (span.start > span.end) return std::nullopt;
  // Sparse samples seldom fall on the window's edges.
  return Window{span.start - whole.start > kHour ? span.start : whole.start,
                whole.end - span.end > kHour ? span.end : whole.end};
}

std::optional<Window> data_span(const History& history) {
  std::vector<const Summary*> summaries;
  for (const auto& entry : history.summaries) summaries.push_back(&entry.second);
  return data_span(history, summaries);
}

}  // namespace snug
