#include "kube/edit.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace snug {
namespace {

const Doc* child_at(const Doc& doc, const Step& step) {
  if (!is_list_step(step)) return doc.find(step.key);
  if (!doc.is_list()) return nullptr;
  const std::vector<Doc>& items = doc.children();
  if (step.index) return *step.index < items.size() ? &items[*step.index] : nullptr;
  const auto found = std::ranges::find_if(
      items, [&](const Doc& item) { return item[step.key].text() == *step.item; });
  return found == items.end() ? nullptr : &*found;
}

Doc with_child(const Doc& parent, const Step& step, const Doc* old, std::optional<Doc> child) {
  Doc made = is_list_step(step) ? Doc::list() : Doc::map();
  const auto add = [&](const std::string& key, Doc value) {
    return made.is_map() ? made.set(key, std::move(value)) : made.push(std::move(value));
  };
  for (const Doc& sibling : parent) {
    if (&sibling != old) {
      add(sibling.key(), sibling);
    } else if (child) {
      add(sibling.key(), *child);
    }
  }
  if (old == nullptr && child) add(step.key, std::move(*child));
  return made;
}

std::optional<Doc> edited_below(const Doc& doc, std::span<const Step> rest, const Edit& edit) {
  if (rest.empty()) return edit.value;
  const Step& step = rest.front();
  const Doc* old = child_at(doc, step);
  const bool fits = doc.is_null() || (is_list_step(step) ? doc.is_list() : doc.is_map());
  if (!fits || (step.index && old == nullptr)) {
    throw Error(printable(text_of(edit.path)) + " runs through a value of another kind",
                "Mend that value");
  }
  const Doc fresh = step.item ? Doc::map({{step.key, *step.item}}) : Doc();
  Doc made = with_child(doc, step, old,
                        edited_below(old != nullptr ? *old : fresh, rest.subspan(1), edit));
  const bool is_dropped = edit.drops_empty_parent && rest.size() == 1 && edit.path.size() > 1;
  if (is_dropped && made.children().empty()) return std::nullopt;
  return made;
}

// Nothing unless each item has a name of its own.
std::optional<std::vector<Step>> steps_by_name(const Doc& list) {
  std::vector<Step> steps;
  std::set<std::string_view> names;
  for (const Doc& item : list) {
    if (!item["name"].is_scalar() || !names.insert(item["name"].text()).second) return std::nullopt;
    steps.push_back({.key = "name", .item = item["name"].text()});
  }
  return steps;
}

std::vector<Step> steps_into(const Doc& left, const Doc& right) {
  std::vector<Step> steps;
  if (left.is_map()) {
    for (const Doc& entry : left) steps.push_back({entry.key()});
    for (const Doc& entry : right) {
      if (left.find(entry.key()) == nullptr) steps.push_back({entry.key()});
    }
    return steps;
  }
  const auto named = steps_by_name(left);
  const auto others = steps_by_name(right);
  if (named && others) {
    steps = *named;
    for (const Step& step : *others) {
      if (!has(*named, step)) steps.push_back(step);
    }
    return steps;
  }
  for (std::size_t at = 0; at < std::max(left.children().size(), right.children().size()); ++at) {
    steps.push_back({.index = at});
  }
  return steps;
}

void collect_differences(const Doc* left, const Doc* right, Path& path, std::vector<Path>& found) {
  const bool both = left != nullptr && right != nullptr;
  if (both && same_value(*left, *right)) return;
  const std::size_t before = found.size();
  if (both && left->type() == right->type()) {
    for (const Step& step : steps_into(*left, *right)) {
      path.push_back(step);
      collect_differences(child_at(*left, step), child_at(*right, step), path, found);
      path.pop_back();
    }
  }
  if (found.size() == before) found.push_back(path);
}

void visit_below(const Doc& value, Path& path,
                 const std::function<bool(const Path&, const Doc&)>& visit) {
  if (!visit(path, value)) return;
  std::size_t index = 0;
  for (const Doc& child : value) {
    path.push_back(value.is_map() ? Step{child.key()} : Step{.index = index++});
    visit_below(child, path, visit);
    path.pop_back();
  }
}

}  // namespace

Path path_of(std::string_view dotted) {
  Path path;
  if (dotted.empty()) return path;
  for (const std::string_view key : split(dotted, '.')) path.push_back({std::string(key)});
  return path;
}

Path path_of(ValueName value) {
  return {{value.is_limit ? "limits" : "requests"}, {std::string(key_of(value.resource))}};
}

Path operator+(Path front, const Path& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

std::string text_of(const Path& path) {
  std::string text;
  for (const Step& step : path) {
    text += step.index  ? fmt::format("[{}]", *step.index)
            : step.item ? fmt::format("[{}={}]", step.key, *step.item)
                        : (text.empty() ? "" : ".") + step.key;
  }
  return text;
}

const Doc* find_at(const Doc& doc, const Path& path) {
  const Doc* at = &doc;
  for (const Step& step : path) {
    if (at != nullptr) at = child_at(*at, step);
  }
  return at;
}

Doc edited(const Doc& doc, const Edit& edit) {
  if (!edit.value && find_at(doc, edit.path) == nullptr) return doc;
  return edited_below(doc, edit.path, edit).value_or(Doc());
}

Doc with_edits(Doc doc, std::span<const Edit> edits) {
  for (const Edit& edit : edits) doc = edited(doc, edit);
  return doc;
}

bool same_value(const Doc& left, const Doc& right) {
  if (left.type() != right.type() || left.children().size() != right.children().size())
    return false;
  if (left.type() == Doc::Type::kNumber && left.text() != right.text()) {
    return !left.integer() || !right.integer() ? left.number() == right.number()
                                               : left.integer() == right.integer();
  }
  for (std::size_t at = 0; at < left.children().size(); ++at) {
    const Doc& child = left.children()[at];
    const Doc* other = &right.children()[at];
    if (left.is_map() && other->key() != child.key()) other = right.find(child.key());
    if (other == nullptr || !same_value(child, *other)) return false;
  }
  return left.text() == right.text();
}

std::vector<Path> differences(const Doc& left, const Doc& right) {
  std::vector<Path> found;
  Path path;
  collect_differences(&left, &right, path, found);
  return found;
}

void set_path(Doc& map, std::string_view path, Doc value) {
  if (!map.is_map()) map = Doc::map();
  const std::size_t dot = path.find('.');
  const std::string_view key = path.substr(0, dot);
  if (dot != std::string_view::npos) {
    Doc inner = map[key];
    set_path(inner, path.substr(dot + 1), std::move(value));
    value = std::move(inner);
  }
  map.set(key, std::move(value));
}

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

void for_each_value(const Doc& values, const std::function<bool(const Path&, const Doc&)>& visit) {
  Path path;
  visit_below(values, path, visit);
}

const Doc& value_at(const Doc& doc, const Path& path) {
  static const Doc kNothing;
  const Doc* found = find_at(doc, path);
  return found != nullptr ? *found : kNothing;
}

bool is_blank(const Doc& value) { return !value.is_scalar() && value.children().empty(); }

Edit edit_toward(const Doc& wanted, const Path& path) {
  const Doc* value = find_at(wanted, path);
  return {path, value != nullptr ? std::optional<Doc>(std::in_place, *value) : std::nullopt};
}

}  // namespace snug
