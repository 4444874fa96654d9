#include "sources/edit/patches.h"

#include <algorithm>

#include "base/text.h"
#include "kube/workload_kinds.h"

namespace snug {
namespace {

// `value` is null for "remove".
Doc patch_operation(const char* verb, const Doc& object, const Path& path, const Doc* value) {
  Doc made = Doc::map({{"op", verb}, {"path", pointer_of(pointer_tokens(object, path))}});
  if (value != nullptr) made.set("value", *value);
  return made;
}

// Makes the patch fail unless `value` is at `path`. A test that it has already is not repeated.
void add_test(Doc& patch, const Doc& object, const Path& path, const Doc& value) {
  Doc test = patch_operation("test", object, path, &value);
  if (std::ranges::none_of(patch, [&](const Doc& one) { return same_value(one, test); })) {
    patch.push(std::move(test));
  }
}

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

std::vector<std::string> pointer_tokens(const Doc& object, const Path& path) {
  std::vector<std::string> tokens;
  const Doc* parent = &object;
  for (const Step& step : path) {
    const Doc* child = parent != nullptr ? find_at(*parent, {step}) : nullptr;
    tokens.push_back(step.index         ? std::to_string(*step.index)
                     : !step.item       ? step.key
                     : child == nullptr ? "-"
                                        : std::to_string(child - parent->children().data()));
    parent = child;
  }
  return tokens;
}

std::string pointer_of(const std::vector<std::string>& tokens) {
  std::string pointer;
  for (const std::string& token : tokens) {
    pointer += '/';
    for (const char letter : token) {
      pointer += letter == '~' ? "~0" : letter == '/' ? "~1" : std::string(1, letter);
    }
  }
  return pointer;
}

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
    edits.push_back(edit_toward(wanted, field));
  }
  if (!merges) return json_patch(today, edits);
  std::vector<Edit> named;
  for (const char* field : {"apiVersion", "kind", "metadata.name", "metadata.namespace"}) {
    if (today.at_path(field).is_scalar()) named.push_back({path_of(field), today.at_path(field)});
  }
  named.insert(named.end(), edits.begin(), edits.end());
  return merge_patch(named);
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
