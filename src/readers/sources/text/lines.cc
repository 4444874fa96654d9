#include "sources/text/lines.h"

#include <dtl/dtl.hpp>

#include <algorithm>
#include <unordered_map>

namespace snug {
namespace {

using TextLines = std::vector<std::string_view>;
using LinePair = std::pair<std::size_t, std::size_t>;

// The most pairs whose second parts rise too, by patience sorting.
std::vector<LinePair> longest_rising_run(const std::vector<LinePair>& pairs) {
  std::vector<std::size_t> lowest_ends;  // Of a run of each length.
  std::vector<std::size_t> lengths;      // Of the run that leads to each pair.
  for (const LinePair& pair : pairs) {
    const auto end = std::ranges::lower_bound(lowest_ends, pair.second);
    lengths.push_back(end - lowest_ends.begin());
    if (end == lowest_ends.end()) {
      lowest_ends.push_back(pair.second);
    } else {
      *end = pair.second;
    }
  }
  std::vector<LinePair> run(lowest_ends.size());
  std::size_t missing = run.size();
  for (std::size_t at = pairs.size(); at > 0 && missing > 0; --at) {
    if (lengths[at - 1] == missing - 1) run[--missing] = pairs[at - 1];
  }
  return run;
}

// Where the lines stand that each side has once, in the order of both.
std::vector<LinePair> fixed_lines(const TextLines& before, const TextLines& after) {
  struct Seen {
    int times_before = 0;
    int times_after = 0;
    std::size_t new_at = 0;
  };
  std::unordered_map<std::string_view, Seen> lines;
  for (const std::string_view line : before) ++lines[line].times_before;
  for (std::size_t at = 0; at < after.size(); ++at) {
    Seen& seen = lines[after[at]];
    ++seen.times_after;
    seen.new_at = at;
  }
  std::vector<LinePair> pairs;
  for (std::size_t at = 0; at < before.size(); ++at) {
    const Seen& seen = lines[before[at]];
    if (seen.times_before == 1 && seen.times_after == 1) pairs.emplace_back(at, seen.new_at);
  }
  return longest_rising_run(pairs);
}

void add_changes_in(const LineChange& piece, const TextLines& before, const TextLines& after,
                    std::vector<LineChange>& changes) {
  const auto part_of = [](const TextLines& lines, std::size_t begin, std::size_t end) {
    return TextLines(lines.data() + begin, lines.data() + end);
  };
  dtl::Diff<std::string_view> diff(part_of(before, piece.old_begin, piece.old_end),
                                   part_of(after, piece.new_begin, piece.new_end));
  diff.compose();
  std::size_t old_at = piece.old_begin;
  std::size_t new_at = piece.new_begin;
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
}

}  // namespace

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
  // The shortest diff takes the square of its changes, so a long file is compared piece by piece.
  constexpr std::size_t kLinesInAPiece = 500;
  std::vector<LineChange> changes;
  LineChange piece{0, 0, 0, 0};
  if (before.size() > kLinesInAPiece) {
    for (const auto& [old_at, new_at] : fixed_lines(before, after)) {
      if (old_at - piece.old_begin < kLinesInAPiece) continue;
      add_changes_in({piece.old_begin, old_at, piece.new_begin, new_at}, before, after, changes);
      piece = {old_at + 1, 0, new_at + 1, 0};
    }
  }
  add_changes_in({piece.old_begin, before.size(), piece.new_begin, after.size()}, before, after,
                 changes);
  return changes;
}

}  // namespace snug
