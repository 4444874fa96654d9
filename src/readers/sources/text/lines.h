#pragma once

#include <string_view>
#include <vector>

namespace snug {

// Each with its line end, if it has one.
std::vector<std::string_view> lines_of(std::string_view text);

// Old lines that give way to new ones. Either range may be empty.
struct LineChange {
  std::size_t old_begin = 0;
  std::size_t old_end = 0;
  std::size_t new_begin = 0;
  std::size_t new_end = 0;
};

// The fewest changes that turn one into the other, in order.
std::vector<LineChange> changes_between(const std::vector<std::string_view>& before,
                                        const std::vector<std::string_view>& after);

}  // namespace snug
