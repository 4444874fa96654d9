#include "sources/kustomize/patch_content.h"

#include <algorithm>

#include "sources/edit/json_patch.h"
#include "sources/edit/paths.h"
#include "sources/kustomize/fields.h"

namespace snug {
namespace {

// A merge moves the items that a patch names to the front, and init containers run in order. So
// the patch names those before it too.
Doc with_items_before(Doc patch, const Doc& built, const Path& path) {
  for (std::size_t at = 0; at < path.size(); ++at) {
    const Path list = first_steps(path, at);
    const Doc* items = path[at].item ? find_at(built, list) : nullptr;
    if (items == nullptr) continue;
    for (const Doc& item : *items) {
      const Doc& name = item["name"];
      if (name.text() == path[at].item) break;
      patch = edited(patch, {list + Path{{"name", name.text()}, {"name"}}, name});
    }
  }
  return patch;
}

void add_tests(Doc& patch, const Doc& object, const Path& path) {
  for (std::size_t at = 0; at < path.size(); ++at) {
    if (!is_list_step(path[at])) continue;
    for (const auto* key : {"name", "containerName", "resource.name", "containerResource.name",
                            "containerResource.container", "type"}) {
      const Path label = first_steps(path, at + 1) + path_of(key);
      const Doc* value = find_at(object, label);
      if (value != nullptr && value->is_scalar()) add_test(patch, object, label, *value);
    }
  }
}

}  // namespace

bool can_merge(const Doc& built, const std::vector<Edit>& edits) {
  return std::ranges::all_of(edits, [&](const Edit& edit) { return merges_at(built, edit.path); });
}

Doc merge_patch_with(Doc patch, const std::string& name, const Doc& built,
                     const std::vector<Edit>& edits) {
  if (patch.is_null()) {
    patch = Doc::map({{"apiVersion", built["apiVersion"]},
                      {"kind", built["kind"]},
                      {"metadata", Doc::map({{"name", name}})}});
  }
  for (const Edit& edit : edits) {
    patch = edited(with_items_before(std::move(patch), built, edit.path),
                   {edit.path, edit.value.value_or(Doc())});
  }
  return patch;
}

Doc json_patch_with(Doc patch, const Doc& built, const std::vector<Edit>& edits) {
  if (patch.is_null()) patch = Doc::list();
  const Doc wanted = with_edits(built, edits);
  Doc object = built;
  for (const Edit& edit : edits) {
    // An operation makes no parents, so it adds the first that is missing, with all it will hold.
    std::size_t found = steps_found(object, edit.path);
    if (found < edit.path.size() && find_at(object, first_steps(edit.path, found))->is_null()) {
      --found;
    }
    const bool exists = found == edit.path.size();
    const Path path = exists ? edit.path : first_steps(edit.path, found + 1);
    const Doc* value = find_at(wanted, path);
    if (exists ? value != nullptr && same_value(*value, *find_at(object, path)) : !edit.value) {
      continue;
    }
    add_tests(patch, object, path);
    const char* verb = !edit.value ? "remove" : exists ? "replace" : "add";
    patch.push(patch_operation(verb, object, path, edit.value ? value : nullptr));
    object = edit.value ? edited(object, {path, *value}) : edited(object, {path});
  }
  return patch;
}

}  // namespace snug
