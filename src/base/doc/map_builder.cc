#include "base/doc/map_builder.h"

#include <algorithm>

namespace snug {
namespace {

constexpr std::size_t kMostSearched = 64;

}  // namespace

void MapBuilder::set(std::string_view key, Doc value) {
  const std::size_t size = map_.children().size();
  if (size < kMostSearched) return map_.set(key, std::move(value));
  for (std::size_t at = positions_.size(); at < size; ++at)
    positions_[map_.children()[at].key()] = at;

  value.key_ = key;
  if (const auto known = positions_.find(value.key_); known != positions_.end()) {
    map_.children_[known->second] = std::move(value);
  } else {
    map_.push(std::move(value));
  }
}

bool MapBuilder::merge(const Doc& source) {
  if (source.is_list()) {
    return std::all_of(source.children().rbegin(), source.children().rend(),
                       [&](const Doc& item) { return merge(item); });
  }
  for (const Doc& entry : source) set(entry.key(), entry);
  return source.is_map();
}

}  // namespace snug
