#pragma once

#include <functional>
#include <vector>

#include "kube/edit.h"

namespace snug {

// As Helm lays values over others: maps are merged, and anything else, a null too, replaces.
Doc overlaid(const Doc& lower, const Doc& upper);

// Calls `visit` for the root and all beneath it, but not beneath a value for which it gives false.
void for_each_value(const Doc& values, const std::function<bool(const Path&, const Doc&)>& visit);

// A null value if there is none.
const Doc& value_at(const Doc& doc, const Path& path);
// Null, or a map or list with nothing in it.
bool is_blank(const Doc& value);

// The layer of values that is edited, over all that lies under it. Paths enter lists by index.
class ValuesLayer {
 public:
  ValuesLayer(Doc below, Doc own);

  const Doc& own() const { return own_; }
  // What the templates see.
  const Doc& effective() const { return effective_; }

  // Whether a value could be set there without replacing one of another kind on the way.
  bool has_room_for(const Path& path) const;
  // The layer with all these values set. Helm does not merge lists, so one is copied whole.
  Doc with(const std::vector<Edit>& edits) const;

  void set(const std::vector<Edit>& edits);
  // Writes a null only where that hides a lower value: elsewhere Helm would render the null.
  void remove(const Path& path);

 private:
  void replace(Doc own);

  Doc below_;
  Doc own_;
  Doc effective_;
};

}  // namespace snug
