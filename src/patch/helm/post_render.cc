#include "patch/helm/post_render.h"

#include <algorithm>

#include "base/text.h"
#include "patch/helm/field_routes.h"

namespace snug {

Doc post_render_patch(const Doc& today, const Doc& wanted) {
  Doc metadata = Doc::map({{"name", today["metadata"]["name"]}});
  if (const Doc& ns = today["metadata"]["namespace"]; ns.is_scalar()) metadata.set("namespace", ns);
  Doc patch = Doc::map(
      {{"apiVersion", today["apiVersion"]}, {"kind", today["kind"]}, {"metadata", metadata}});
  // Only a built-in kind's lists are merged by name. Others are replaced whole.
  const bool is_custom = contains(group_of(today["apiVersion"].text()), ".");
  for (Path field : differences(today, wanted)) {
    if (is_custom || std::ranges::any_of(field, [](const Step& step) { return !!step.index; })) {
      field = outside_lists(field);
    }
    patch = edited(patch, {field, value_at(wanted, field)});
  }
  return patch;
}

}  // namespace snug
