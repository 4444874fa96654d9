#include "sources/helm/values_layer.h"

#include <algorithm>
#include <map>

namespace snug {
namespace {

// All in one pass: a probe sets thousands, and `edited` would copy the document for each.
Doc set_below(const Doc& own, const Doc& effective, const std::vector<const Edit*>& edits,
              std::size_t depth) {
  Doc made = own;
  std::vector<std::string> keys;
  std::map<std::string, std::vector<const Edit*>> by_key;
  std::map<std::size_t, std::vector<const Edit*>> by_index;
  for (const Edit* edit : edits) {
    if (edit->path.size() == depth) {
      made = edit->value.value_or(Doc());
    } else if (const Step& step = edit->path[depth]; step.index) {
      by_index[*step.index].push_back(edit);
    } else {
      if (!by_key.contains(step.key)) keys.push_back(step.key);
      by_key[step.key].push_back(edit);
    }
  }
  if (!by_index.empty()) {
    const Doc items = made.is_list() ? made : effective;
    made = Doc::list();
    for (const Doc& item : items) {
      made.push(set_below(item, item, by_index[made.children().size()], depth + 1));
    }
    return made;
  }
  if (!keys.empty() && !made.is_map()) made = Doc::map();
  for (const std::string& key : keys) {
    made.set(key, set_below(made[key], effective[key], by_key[key], depth + 1));
  }
  return made;
}

}  // namespace

Doc overlaid(const Doc& lower, const Doc& upper) {
  if (!upper.is_map()) return lower;
  Doc made = lower.is_map() ? lower : Doc::map();
  made.set_line(upper.line());
  made.set_patch(upper.patch());
  for (const Doc& entry : upper) {
    made.set(entry.key(), entry.is_map() ? overlaid(lower[entry.key()], entry) : entry);
  }
  return made;
}

ValuesLayer::ValuesLayer(Doc below, Doc own) : below_(std::move(below)) { replace(std::move(own)); }

bool ValuesLayer::has_room_for(const Path& path) const {
  const Doc* at = &effective_;
  for (const Step& step : path) {
    if (step.index ? find_at(*at, {step}) == nullptr : !at->is_map() && !at->is_null()) {
      return false;
    }
    at = &value_at(*at, {step});
  }
  return true;
}

Doc ValuesLayer::with(const std::vector<Edit>& edits) const {
  std::vector<const Edit*> all;
  all.reserve(edits.size());
  for (const Edit& edit : edits) all.push_back(&edit);
  return set_below(own_, effective_, all, 0);
}

void ValuesLayer::set(const std::vector<Edit>& edits) {
  if (!edits.empty()) replace(with(edits));
}

void ValuesLayer::remove(const Path& path) {
  if (is_blank(value_at(effective_, path))) return;
  const Doc hidden = with({{path, Doc()}});
  const bool is_in_list = std::ranges::any_of(path, [](const Step& step) { return !!step.index; });
  const bool is_below = !is_in_list && !is_blank(value_at(below_, path));
  replace(is_below ? hidden : edited(hidden, {.path = path, .drops_empty_parent = true}));
}

void ValuesLayer::replace(Doc own) {
  own_ = std::move(own);
  effective_ = overlaid(below_, own_);
}

}  // namespace snug
