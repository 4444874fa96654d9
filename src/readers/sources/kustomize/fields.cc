#include <algorithm>

#include "base/text.h"
#include "kube/workload_kinds.h"
#include "sources/kustomize/overlays.h"

namespace snug {
namespace {

// Removing `limits` as a whole would also hide a limit that the base gains later.
bool is_split(const Path& path, const Doc* old, const Doc* wanted) {
  const Doc* whole = wanted != nullptr ? wanted : old;
  if (path.empty() || is_list_step(path.back()) || !whole->is_map() || whole->children().empty()) {
    return false;
  }
  if (wanted != nullptr) return old == nullptr || old->is_null();
  return is_one_of(path.back().key, {"resources", "requests", "limits", "annotations"});
}

void add_edits(const Doc& built, const Doc& wanted, const Path& path, std::vector<Edit>& edits) {
  const Doc* old = find_at(built, path);
  const Doc* value = find_at(wanted, path);
  if (!is_split(path, old, value)) return edits.push_back(edit_toward(wanted, path));
  for (const Doc& child : value != nullptr ? *value : *old) {
    add_edits(built, wanted, path + Path{{child.key()}}, edits);
  }
}

bool is_hollow(const Doc* doc) {
  return doc == nullptr || (doc->is_map() && std::ranges::all_of(*doc, [](const Doc& child) {
                              return is_hollow(&child);
                            }));
}

}  // namespace

std::vector<Edit> field_edits(const Doc& built, const Doc& wanted) {
  std::vector<Path> paths;
  for (Path path : differences(built, wanted)) {
    if (!path.empty() && is_list_step(path.back()) &&
        (find_at(wanted, path) == nullptr || (path.back().index && !find_at(built, path)))) {
      path.pop_back();
      std::erase_if(paths, [&](const Path& inner) { return starts_with(inner, path); });
    }
    if (std::ranges::none_of(paths, [&](const Path& outer) { return starts_with(path, outer); })) {
      paths.push_back(std::move(path));
    }
  }
  std::vector<Edit> edits;
  for (const Path& path : paths) add_edits(built, wanted, path, edits);
  return edits;
}

std::optional<Path> first_mismatch(const Doc& wanted, const Doc& built,
                                   const std::vector<Edit>& edits) {
  if (same_value(wanted, built)) return std::nullopt;
  Doc allowed = wanted;
  for (const Path& path : differences(wanted, built)) {
    const Doc* expected = find_at(wanted, path);
    const Doc* got = find_at(built, path);
    const bool is_above_edit = std::ranges::any_of(edits, [&](const Edit& edit) {
      return edit.path.size() > path.size() && starts_with(edit.path, path);
    });
    const bool lost_null = expected != nullptr && expected->is_null() && got == nullptr;
    if (!lost_null && !(is_above_edit && is_hollow(expected) && is_hollow(got))) return path;
    allowed = edited(allowed, edit_toward(built, path));
  }
  // A list's order shows only once its items are alike.
  const std::vector<Path> left = differences(allowed, built);
  return left.empty() ? std::nullopt : std::optional(left.front());
}

bool merges_at(const Doc& object, const Path& path) {
  const bool is_built_in =
      is_one_of(group_of(object["apiVersion"].text()), {"core", "apps", "batch"});
  for (std::size_t at = 1; at < path.size(); ++at) {
    if (!is_list_step(path[at])) continue;
    if (!is_built_in || !path[at].item ||
        !is_one_of(path[at - 1].key, {"containers", "initContainers"})) {
      return false;
    }
  }
  return true;
}

}  // namespace snug
