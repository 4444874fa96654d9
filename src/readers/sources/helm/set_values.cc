#include "sources/helm/set_values.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace snug {
namespace {

// "a=x\,y,b={u,v}" has "x,y", "u" and "v".
void add_values_of_set(std::string_view set, std::vector<std::string>& values) {
  bool is_in_key = true;
  bool is_in_list = false;
  for (std::size_t at = 0; at < set.size(); ++at) {
    const char letter = set[at];
    if (is_in_key) {
      if (letter == '\\') ++at;
      if (letter != '=') continue;
      is_in_key = false;
      is_in_list = set.substr(at + 1).starts_with('{');
      if (is_in_list) ++at;
      values.emplace_back();
    } else if (letter == ',') {
      is_in_key = !is_in_list;
      values.emplace_back();
    } else if (letter == '}' && is_in_list) {
      is_in_list = false;
    } else {
      values.back() += letter == '\\' && at + 1 < set.size() ? set[++at] : letter;
    }
  }
}

}  // namespace

std::string without_set_values(std::string message, std::span<const std::string> sets) {
  constexpr std::size_t kShortest = 4;
  constexpr std::string_view kMask = "…";
  std::vector<std::string> values;
  for (const std::string& set : sets) add_values_of_set(set, values);
  // One may be a part of another.
  std::ranges::sort(values, std::greater(), &std::string::size);
  for (const std::string& value : values) {
    if (value.size() < kShortest || is_one_of(value, {"true", "false", "null"})) continue;
    for (auto at = message.find(value); at != std::string::npos;
         at = message.find(value, at + kMask.size())) {
      message.replace(at, value.size(), kMask);
    }
  }
  return message;
}

}  // namespace snug
