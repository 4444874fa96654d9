#include "sources/live/patch_documents.h"

#include <algorithm>
#include "sources/edit/json_patch.h"

namespace snug {
namespace {

void add_operations(Doc& patch, Doc& outline, const Edit& edit) {
  const bool is_trusted =
      std::ranges::any_of(edit.path, [](const Step& step) { return !!step.index; });
  const Doc before = outline;
  if (!is_trusted) outline = edited(before, {edit.path, edit.value});
  Path walked;
  for (const Step& step : edit.path) {
    walked.push_back(step);
    if (find_at(before, walked) != nullptr) {
      if (step.item) add_test(patch, before, walked + Path{{step.key}}, *step.item);
    } else if (!is_trusted && edit.value) {
      return patch.push(patch_operation("add", before, walked, find_at(outline, walked)));
    }
  }
  const char* verb = !edit.value ? "remove" : is_list_step(edit.path.back()) ? "replace" : "add";
  patch.push(patch_operation(verb, before, edit.path, edit.value ? &*edit.value : nullptr));
}

}  // namespace

Doc merge_patch(std::span<const Edit> edits) {
  Doc patch;
  for (const Edit& edit : edits) patch = edited(patch, {edit.path, edit.value.value_or(Doc())});
  return patch;
}

Doc json_patch(Doc outline, std::span<const Edit> edits) {
  Doc patch = Doc::list();
  for (const Edit& edit : edits) add_operations(patch, outline, edit);
  return patch;
}

}  // namespace snug
