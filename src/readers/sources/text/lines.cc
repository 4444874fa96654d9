#include "sources/text/lines.h"

#include <dtl/dtl.hpp>

#include <algorithm>

namespace snug {

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::vector<LineChange> changes_between(const std::vector<std::string_view>& before,
                                        const std::vector<std::string_view>& after) {
  dtl::Diff<std::string_view> diff(before, after);
  diff.compose();
  std::vector<LineChange> changes;
  std::size_t old_at = 0;
  std::size_t new_at = 0;
  bool is_open = false;
  for (const auto& [line, step] : diff.getSes().getSequence()) {
    const bool differs = step.type != dtl::SES_COMMON;
    if (differs && !is_open) changes.push_back({old_at, old_at, new_at, new_at});
    is_open = differs;
    if (step.type != dtl::SES_ADD) ++old_at;
    if (step.type != dtl::SES_DELETE) ++new_at;
    if (!differs) continue;
    changes.back().old_end = old_at;
    changes.back().new_end = new_at;
  }
  return changes;
}

}  // namespace snug
