#include "sources/edit/paths.h"

#include <algorithm>
#include <vector>

namespace snug {

Path first_steps(const Path& path, std::size_t count) {
  return {path.begin(), path.begin() + static_cast<std::ptrdiff_t>(count)};
}

bool starts_with(const Path& path, const Path& front) {
  return path.size() >= front.size() && std::equal(front.begin(), front.end(), path.begin());
}

std::size_t steps_found(const Doc& doc, const Path& path) {
  std::size_t count = 0;
  for (const Doc* at = &doc; count < path.size(); ++count) {
    at = find_at(*at, {path[count]});
    if (at == nullptr) break;
  }
  return count;
}

Path common_path(std::span<const Path> paths) {
  Path common = paths.empty() ? Path{} : paths.front();
  for (const Path& path : paths)
    common.erase(std::ranges::mismatch(common, path).in1, common.end());
  return common;
}

Path common_path(std::span<const Edit> edits) {
  std::vector<Path> paths;
  paths.reserve(edits.size());
  for (const Edit& edit : edits) paths.push_back(edit.path);
  return common_path(paths);
}

}  // namespace snug
