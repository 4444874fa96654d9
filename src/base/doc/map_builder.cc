#include "base/doc/map_builder.h"

#include <algorithm>

namespace snug {
namespace {

constexpr std::size_t kMostSearched = 64;

Doc& child_of(Doc& map, std::size_t position) { return const_cast<Doc&>(map.children()[position]); }

}  // namespace

void MapBuilder::set(std::string_view key, Doc value) {
  const std::size_t size = map_.children().size();
  if (size < kMostSearched) return map_.set(key, std::move(value));
  for (std::size_t at = positions_.size(); at < size; ++at)
    positions_[map_.children()[at].key()] = at;

  Doc keyed = Doc::map({{key, std::move(value)}});
  if (const auto known = positions_.find(std::string(key)); known != positions_.end()) {
    child_of(map_, known->second) = std::move(child_of(keyed, 0));
  } else {
    map_.push(std::move(child_of(keyed, 0)));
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
