#include "sources/edit/json_patch.h"

#include <algorithm>

namespace snug {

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

Doc patch_operation(const char* verb, const Doc& object, const Path& path, const Doc* value) {
  Doc made = Doc::map({{"op", verb}, {"path", pointer_of(pointer_tokens(object, path))}});
  if (value != nullptr) made.set("value", *value);
  return made;
}

void add_test(Doc& patch, const Doc& object, const Path& path, const Doc& value) {
  Doc test = patch_operation("test", object, path, &value);
  if (std::ranges::none_of(patch, [&](const Doc& one) { return same_value(one, test); })) {
    patch.push(std::move(test));
  }
}

}  // namespace snug
