#pragma once

#include <optional>
#include <string>
#include <vector>

#include <span>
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

}  // namespace snug
