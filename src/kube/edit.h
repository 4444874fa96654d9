#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/doc.h"
#include "kube/resources.h"

namespace snug {

// One step into a document: a map's key, the list item whose `key` is `item`, or a list's index.
struct Step {
  std::string key;
  std::optional<std::string> item;
  std::optional<std::size_t> index;

  bool operator==(const Step&) const = default;
};
inline bool is_list_step(const Step& step) { return step.item || step.index; }

using Path = std::vector<Step>;

// From "spec.template". A key that holds a dot needs a Step of its own.
Path path_of(std::string_view dotted);
// In a `resources` block: "limits.cpu".
Path path_of(ValueName value);
Path operator+(Path front, const Path& back);
// "spec.containers[name=app].image", for people.
std::string text_of(const Path& path);
// Null if there is none.
const Doc* find_at(const Doc& doc, const Path& path);

struct Edit {
  Path path;
  std::optional<Doc> value;  // Nothing removes it. A null is written as a null.
  bool drops_empty_parent = false;
};

// Maps and named items on the way are made where they are missing or null. Throws Error if the path
// runs through a value of another kind.
Doc edited(const Doc& doc, const Edit& edit);
Doc with_edits(Doc doc, std::span<const Edit> edits);

// The order of a map's keys does not count.
bool same_value(const Doc& left, const Doc& right);
// The deepest paths at which they differ. Lists whose items all have a `name` are matched by it.
std::vector<Path> differences(const Doc& left, const Doc& right);

// Sets "a.b.c", making the maps on the way.
void set_path(Doc& map, std::string_view path, Doc value);

Path first_steps(const Path& path, std::size_t count);
bool starts_with(const Path& path, const Path& front);
inline bool overlap(const Path& one, const Path& other) {
  return starts_with(one, other) || starts_with(other, one);
}
// How many of the path's steps lead to something.
std::size_t steps_found(const Doc& doc, const Path& path);

// The deepest place that holds them all.
Path common_path(std::span<const Path> paths);
Path common_path(std::span<const Edit> edits);

// Calls `visit` for the root and all beneath it, but not beneath a value for which it gives false.
void for_each_value(const Doc& values, const std::function<bool(const Path&, const Doc&)>& visit);

// A null value if there is none.
const Doc& value_at(const Doc& doc, const Path& path);
// Null, or a map or list with nothing in it.
bool is_blank(const Doc& value);

// The edit that gives the path the value that it has in `wanted`, or removes it.
Edit edit_toward(const Doc& wanted, const Path& path);

}  // namespace snug
