#include "sources/helm/post_render.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "kube/workload_kinds.h"
#include "sources/live/patch_documents.h"

namespace snug {

Doc post_render_patch(const Doc& today, const Doc& wanted) {
  // Only a built-in kind's lists are merged, by name. A merge would have to repeat any other whole.
  const bool is_custom = contains(group_of(today["apiVersion"].text()), ".");
  const auto is_unmergeable = [&](const Step& step) {
    return step.index || (is_custom && step.item);
  };
  bool merges = true;
  std::vector<Edit> edits;
  for (const Path& field : differences(today, wanted)) {
    merges = merges && std::ranges::none_of(field, is_unmergeable);
    const Doc* value = find_at(wanted, field);
    edits.push_back({field, value != nullptr ? std::optional(*value) : std::nullopt});
  }
  if (!merges) return json_patch(today, edits);
  std::vector<Edit> named;
  for (const char* field : {"apiVersion", "kind", "metadata.name", "metadata.namespace"}) {
    if (today.at_path(field).is_scalar()) named.push_back({path_of(field), today.at_path(field)});
  }
  named.insert(named.end(), edits.begin(), edits.end());
  return merge_patch(named);
}

}  // namespace snug
