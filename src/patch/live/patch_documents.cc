#include "patch/live/patch_documents.h"

#include <algorithm>

namespace snug {
namespace {

std::string token_of(std::string_view key) {
  std::string token = "/";
  for (const char letter : key) {
    token += letter == '~' ? "~0" : letter == '/' ? "~1" : std::string(1, letter);
  }
  return token;
}

Doc operation(const char* name, const std::string& pointer, const std::optional<Doc>& value) {
  Doc made = Doc::map({{"op", name}, {"path", pointer}});
  if (value) made.set("value", *value);
  return made;
}

void add_operations(Doc& patch, Doc& outline, const Edit& edit) {
  const bool is_trusted =
      std::ranges::any_of(edit.path, [](const Step& step) { return !!step.index; });
  const Doc before = outline;
  if (!is_trusted) outline = edited(before, {edit.path, edit.value});
  std::string pointer;
  Path walked;
  for (const Step& step : edit.path) {
    const Doc* parent = find_at(before, walked);
    walked.push_back(step);
    const Doc* child = find_at(before, walked);
    if (step.index) {
      pointer += token_of(std::to_string(*step.index));
    } else if (!step.item) {
      pointer += token_of(step.key);
    } else if (child == nullptr) {
      pointer += "/-";
    } else {
      pointer += token_of(std::to_string(child - parent->children().data()));
      const Doc test = operation("test", pointer + token_of(step.key), *step.item);
      const auto is_test = [&](const Doc& one) { return same_value(one, test); };
      if (std::ranges::none_of(patch, is_test)) patch.push(test);
    }
    if (child == nullptr && !is_trusted && edit.value) {
      return patch.push(operation("add", pointer, *find_at(outline, walked)));
    }
  }
  const bool is_item = edit.path.back().index || edit.path.back().item;
  patch.push(operation(!edit.value ? "remove" : is_item ? "replace" : "add", pointer, edit.value));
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
